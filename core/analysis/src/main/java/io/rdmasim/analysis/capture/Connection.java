package io.rdmasim.analysis.capture;

import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Occurrence;
import io.rdmasim.analysis.evidence.Problem;
import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.api.QpType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Two QPs that talk to each other. For UC and UD, where nothing comes back, it is one sender and one receiving QP. */
final class Connection {
    /** One end, and the requests that it sends. */
    static final class Side {
        final Address address;
        int qpn = Fields.CUT;
        long commId = Fields.CUT;
        Traffic traffic = new Traffic();

        @Nullable
        Requester requester;

        Side(Address address) {
            this.address = address;
        }

        @Override
        public String toString() {
            return address + (qpn == Fields.CUT ? "" : " QP " + Words.hex(qpn));
        }
    }

    /** The side that sent the REQ or, with no handshake, the first request. */
    final Side active;

    final Side passive;

    @Nullable
    Handshake handshake;

    private final QpType type;
    private final List<Long> firstPackets = new ArrayList<>(1);
    private long qkey = Fields.CUT;
    private boolean qkeysDiffer;

    Connection(Address active, Address passive, QpType type, long firstPacket) {
        this.active = new Side(active);
        this.passive = new Side(passive);
        this.type = type;
        firstPackets.add(firstPacket);
    }

    /** Returns the number of the first packet, which identifies the connection. */
    long firstPacket() {
        return firstPackets.get(0);
    }

    /** Returns the identities that the connection has had: two, if its directions were first seen apart. */
    List<Long> identities() {
        return firstPackets;
    }

    QpType type() {
        return type;
    }

    /** Returns the side that a packet is for. */
    Side receiverOf(RdmaPacket packet) {
        return passive.qpn == packet.destQp() && passive.address.equals(packet.destination()) ? passive : active;
    }

    Side peerOf(Side side) {
        return side == active ? passive : active;
    }

    @Nullable
    RdmaPacket closing() {
        return handshake == null ? null : handshake.closing();
    }

    /** Takes over the requests of what had seemed another connection, and is this one's other direction. */
    void absorb(Connection reverse) {
        passive.requester = reverse.active.requester;
        passive.traffic = reverse.active.traffic;
        firstPackets.addAll(reverse.firstPackets);
    }

    void datagram(RdmaPacket packet, Diagnosis diagnosis) {
        active.traffic.sent(packet);
        if (type == QpType.UD
                && qkey != Fields.CUT
                && packet.key() != Fields.CUT
                && packet.key() != qkey
                && !qkeysDiffer) {
            qkeysDiffer = true;
            diagnosis.add(new Occurrence(Problem.QKEY_DIFFERS, packet.place())
                    .shown("a datagram to %s has Q_Key %s, and an earlier one had %s"
                            .formatted(passive, Words.hex(packet.key()), Words.hex(qkey)))
                    .inferred(
                            "a QP has one Q_Key, so unless that was changed, one of the two was dropped with no error at the sender")
                    .notShown("which Q_Key is the QP's"));
        }
        if (type == QpType.UD) {
            qkey = packet.key();
        }
    }

    /** Reports what is unresolved, and adds the connection to the list. */
    void finish(long endNanos, Ending ending, Diagnosis diagnosis) {
        RdmaPacket closing = closing();
        boolean failed =
                Stream.of(active, passive).anyMatch(side -> side.requester != null && side.requester.hasFailed());
        List<String> details = new ArrayList<>();
        if (handshake != null) {
            handshake.finish(endNanos);
            details.addAll(handshake.describe());
        } else if (type == QpType.RC) {
            details.add("its handshake is not in the capture"
                    + (active.qpn == Fields.CUT ? "" : ", so the two QPs are paired by their PSNs (inferred)"));
        } else {
            details.add(type + " has no acknowledgements, so the capture cannot show what the receiver did");
        }
        for (Side side : List.of(active, passive)) {
            if (side.requester != null) {
                side.requester.finish(
                        closing == null ? endNanos : closing.nanos(),
                        closing == null ? ending : Ending.DISCONNECT,
                        failed);
            }
            side.traffic.describe(side.address).ifPresent(details::add);
        }
        String service = handshake == null || handshake.reqTerms().serviceId() == Fields.CUT
                ? ""
                : ", " + handshake.reqTerms().service();
        diagnosis.add(new Diagnosis.Connection(
                "%s %s to %s%s".formatted(type, active, passive, service), firstPacket(), details));
    }
}
