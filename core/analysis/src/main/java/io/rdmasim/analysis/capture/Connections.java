package io.rdmasim.analysis.capture;

import static java.util.Objects.requireNonNull;

import io.rdmasim.analysis.evidence.Diagnosis;
import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.wire.CmRej;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives each packet to its connection. When there are too many, the one that has been idle longest is finished early. */
final class Connections {
    static final int MAX_OPEN = 20_000;

    /** The most connections that are tried for a response whose QP is not known. */
    private static final int MAX_CANDIDATES = 4096;

    /** The connection that a packet belongs to, if one was found, and a remark on the packet. */
    record Match(@Nullable Connection connection, String remark) {
        static final Match NONE = new Match(null, "");
    }

    /** A QP number, a communication id or a service ID of {@code owner}, as {@code peer} uses it. */
    private record Key(Address owner, Address peer, long number) {}

    private record Listener(Address address, long serviceId) {}

    private record Direction(Address from, Address to) {}

    private final Diagnosis diagnosis;
    private final Consumer<Connection> finished;
    private final Outstanding.Room room = new Outstanding.Room();
    private final Set<Connection> byIdleness = new LinkedHashSet<>();
    private final Map<Key, Connection> byQp = new HashMap<>();
    private final Map<Key, Connection> byCommId = new HashMap<>();
    private final Map<Listener, Integer> backlogs = new HashMap<>();

    /** The RC connections whose requester's own QP number is not known yet. A BTH names only the destination's. */
    private final Map<Direction, Set<Connection>> unpaired = new HashMap<>();

    private long evicted;

    Connections(Diagnosis diagnosis, Consumer<Connection> finished) {
        this.diagnosis = diagnosis;
        this.finished = finished;
    }

    Match accept(RdmaPacket packet) {
        Management mad = packet.mad();
        Match match = mad != null
                ? management(packet, mad)
                : packet.opcode().isResponse() ? response(packet) : request(packet);
        if (match.connection != null) {
            byIdleness.remove(match.connection);
            byIdleness.add(match.connection);
        }
        if (byIdleness.size() > MAX_OPEN) {
            evicted++;
            finish(byIdleness.iterator().next(), packet.nanos(), Ending.EVICTION);
        }
        return match;
    }

    void finish(long endNanos) {
        List.copyOf(byIdleness).forEach(connection -> finish(connection, endNanos, Ending.CAPTURE));
        if (evicted > 0) {
            diagnosis.notShown(
                    "the whole story of %s: only %s are followed at once, and one that returns is counted again"
                            .formatted(Words.counted(evicted, "idle connection"), Words.number(MAX_OPEN)));
        }
    }

    private Match management(RdmaPacket packet, Management mad) {
        Management.Kind kind = mad.kind();
        if (mad.senderId() == Fields.CUT || mad.receiverId() == Fields.CUT) {
            return Match.NONE;
        }
        Connection connection = byCommId.get(new Key(packet.source(), packet.destination(), mad.senderId()));
        if (connection == null && kind != Management.Kind.REQ) {
            connection = byCommId.get(new Key(packet.destination(), packet.source(), mad.receiverId()));
        }
        if (connection == null && kind == Management.Kind.DREQ) {
            connection = byQp.get(
                    new Key(packet.destination(), packet.source(), mad.terms().qpn()));
        }
        if (connection == null
                || (kind == Management.Kind.REQ
                        && connection.handshake != null
                        && !connection.handshake.isRepeat(mad))) {
            boolean fromPassive =
                    kind == Management.Kind.REP || (kind == Management.Kind.REJ && mad.status() != CmRej.TIMEOUT);
            connection = new Connection(
                    fromPassive ? packet.destination() : packet.source(),
                    fromPassive ? packet.source() : packet.destination(),
                    QpType.RC,
                    packet.number());
        }
        if (connection.handshake == null) {
            connection.handshake = new Handshake(diagnosis);
        }
        Handshake handshake = connection.handshake;
        learnIds(connection, packet, mad);
        boolean waited = handshake.awaitsReply();
        String remark = handshake.accept(packet, mad, byQp.get(qpKey(connection, connection.active)));
        if (waited != handshake.awaitsReply()) {
            countBacklog(connection, handshake, waited ? -1 : 1);
        }
        return new Match(connection, remark);
    }

    private void learnIds(Connection connection, RdmaPacket packet, Management mad) {
        boolean fromActive = mad.kind() != Management.Kind.REP
                && connection.active.address.equals(packet.source())
                && connection.active.commId != mad.receiverId();
        Connection.Side sender = fromActive ? connection.active : connection.passive;
        learnId(connection, sender, mad.senderId());
        if (mad.kind() == Management.Kind.REQ) {
            sender.qpn = mad.terms().qpn();
            return;
        }
        learnId(connection, connection.peerOf(sender), mad.receiverId());
        // The QP numbers are taken only at the REP, as a REQ that is refused as stale has the number of a live
        // connection.
        if (mad.kind() == Management.Kind.REP
                && sender.qpn == Fields.CUT
                && mad.terms().qpn() != Fields.CUT) {
            sender.qpn = mad.terms().qpn();
            byQp.put(qpKey(connection, sender), connection);
            if (connection.active.qpn != Fields.CUT) {
                byQp.put(qpKey(connection, connection.active), connection);
            }
        }
    }

    private void learnId(Connection connection, Connection.Side side, long id) {
        if (id != 0 && side.commId == Fields.CUT) {
            side.commId = id;
            byCommId.put(idKey(connection, side), connection);
        }
    }

    private void countBacklog(Connection connection, Handshake handshake, int change) {
        Listener listener =
                new Listener(connection.passive.address, handshake.reqTerms().serviceId());
        if (change > 0) {
            handshake.queuedBehind(backlogs.getOrDefault(listener, 0));
        }
        backlogs.merge(listener, change, (count, more) -> count + more == 0 ? null : count + more);
    }

    private Match request(RdmaPacket packet) {
        QpType type = packet.opcode().service();
        Key key = new Key(packet.destination(), packet.source(), packet.destQp());
        Connection connection = byQp.get(key);
        if (connection == null || (connection.type() != type && connection.handshake == null)) {
            connection = new Connection(packet.source(), packet.destination(), type, packet.number());
            connection.passive.qpn = packet.destQp();
            byQp.put(key, connection);
        }
        Connection.Side sender = connection.peerOf(connection.receiverOf(packet));
        if (type != QpType.RC) {
            connection.datagram(packet, diagnosis);
            return new Match(connection, "");
        }
        Handshake handshake = connection.handshake;
        if (sender.requester == null) {
            TransportProblems problems = new TransportProblems(diagnosis, packet);
            if (handshake != null) {
                problems.agreed(
                        handshake.reqTerms(),
                        sender == connection.active ? handshake.repTerms() : handshake.reqTerms());
            }
            sender.requester = new Requester(packet, problems, room, sender.traffic);
            if (connection.active.qpn == Fields.CUT) {
                unpaired.computeIfAbsent(direction(connection), unused -> new LinkedHashSet<>())
                        .add(connection);
            }
        }
        if (handshake != null && sender == connection.active) {
            handshake.established();
        }
        return new Match(connection, sender.requester.request(packet));
    }

    private Match response(RdmaPacket packet) {
        Connection connection = byQp.get(new Key(packet.destination(), packet.source(), packet.destQp()));
        if (connection != null && connection.active.qpn != Fields.CUT) {
            return answer(connection, connection.receiverOf(packet), packet);
        }
        List<Connection> candidates =
                unpaired.getOrDefault(new Direction(packet.destination(), packet.source()), Set.of()).stream()
                        .limit(MAX_CANDIDATES)
                        .filter(candidate -> requester(candidate).hasSent(packet.psn()))
                        .toList();
        if (candidates.isEmpty()) {
            return new Match(null, "its request is not in the capture");
        }
        Connection oldest = Collections.min(
                candidates,
                Comparator.comparingLong(candidate -> requester(candidate).waitingSince(packet.psn())));
        if (candidates.size() == 1) {
            pair(oldest, packet.destQp(), connection);
        } else {
            candidates.forEach(candidate -> requester(candidate).problems().doubtResponses());
        }
        return answer(oldest, oldest.active, packet);
    }

    private static Match answer(Connection connection, Connection.Side side, RdmaPacket packet) {
        side.traffic.answered(packet);
        return new Match(
                connection,
                side.requester == null ? "its request is not in the capture" : side.requester.response(packet));
    }

    /** Gives a connection its requester's QP number. {@code reverse} holds the requests that were sent to that QP. */
    private void pair(Connection connection, int qpn, @Nullable Connection reverse) {
        if (reverse != null && reverse != connection && reverse.handshake == null && reverse.type() == QpType.RC) {
            forget(reverse);
            connection.absorb(reverse);
        }
        forgetUnpaired(connection);
        connection.active.qpn = qpn;
        byQp.put(qpKey(connection, connection.active), connection);
    }

    private void finish(Connection connection, long endNanos, Ending ending) {
        if (connection.handshake != null && connection.handshake.awaitsReply()) {
            countBacklog(connection, connection.handshake, -1);
        }
        forget(connection);
        connection.finish(endNanos, ending, diagnosis);
        finished.accept(connection);
    }

    private void forget(Connection connection) {
        byIdleness.remove(connection);
        forgetUnpaired(connection);
        for (Connection.Side side : List.of(connection.active, connection.passive)) {
            byQp.remove(qpKey(connection, side), connection);
            byCommId.remove(idKey(connection, side), connection);
        }
    }

    private void forgetUnpaired(Connection connection) {
        unpaired.computeIfPresent(
                direction(connection), (unused, all) -> all.remove(connection) && all.isEmpty() ? null : all);
    }

    private static Requester requester(Connection unpaired) {
        return requireNonNull(unpaired.active.requester);
    }

    private static Direction direction(Connection connection) {
        return new Direction(connection.active.address, connection.passive.address);
    }

    private static Key qpKey(Connection connection, Connection.Side side) {
        return new Key(side.address, connection.peerOf(side).address, side.qpn);
    }

    private static Key idKey(Connection connection, Connection.Side side) {
        return new Key(side.address, connection.peerOf(side).address, side.commId);
    }
}
