package io.rdmasim.sim.host.rxe;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.sim.event.VerbsEvent.Check;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.RecvWqe;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Puts the packets of SENDs and WRITEs together: checks each, places its payload, and completes receives. */
final class Reassembly {
    private final Qp qp;

    /** The first packet of the message in progress. */
    private @Nullable Packet first;

    private int received;

    Reassembly(Qp qp) {
        this.qp = qp;
    }

    boolean isInProgress() {
        return first != null;
    }

    /** Forgets the message in progress. A receive that it had claimed is used for the next message. */
    void abandon() {
        first = null;
        received = 0;
    }

    /** Checks a packet and places its payload. The message advances only if the packet passes the checks. */
    RequestOutcome place(Packet packet) {
        Opcode opcode = packet.opcode;
        if (!followsInOrder(opcode)) {
            return RequestOutcome.invalid(qp, Check.OPCODE_SEQUENCE, 0, 0);
        }
        if (!fitsMtu(packet)) {
            return RequestOutcome.invalid(qp, Check.PACKET_LENGTH, packet.payload.length(), qp.pathMtu());
        }
        if (opcode.isWrite() && (qp.accessFlags() & Access.REMOTE_WRITE) == 0) {
            return RequestOutcome.invalid(qp, Check.QP_ACCESS, Access.REMOTE_WRITE, qp.accessFlags());
        }
        boolean takesReceive = opcode.isSend() || opcode.hasImmediate();
        RecvWqe receive = takesReceive ? qp.queues().claimReceive() : null;
        if (takesReceive && receive == null) {
            return RequestOutcome.NOT_READY;
        }
        RequestOutcome outcome = opcode.isSend()
                ? RequestOutcome.ofPlacing(qp, requireNonNull(receive), received, packet.payload)
                : placeWrite(packet, first == null ? packet : first);
        if (outcome != RequestOutcome.ACCEPTED) {
            return outcome;
        }
        if (opcode.hasInvalidate() && !qp.invalidate(packet.immediate, true)) {
            qp.events().failedForKey(Check.INVALIDATE, packet.immediate);
            return RequestOutcome.ACCESS_VIOLATION;
        }
        qp.adapter().recorder().observer().add(Counter.BYTES_DELIVERED, packet.payload.length());
        received += packet.payload.length();
        first = first == null ? packet : first;
        if (!opcode.isLast()) {
            return RequestOutcome.ACCEPTED;
        }
        int length = received;
        abandon();
        return !takesReceive || qp.queues().completeReceive(length, packet)
                ? RequestOutcome.ACCEPTED
                : RequestOutcome.COMPLETION_LOST;
    }

    private boolean followsInOrder(Opcode opcode) {
        return first == null ? opcode.isFirst() : !opcode.isFirst() && opcode.isWrite() == first.opcode.isWrite();
    }

    private boolean fitsMtu(Packet packet) {
        int mtu = qp.pathMtu();
        return packet.opcode.isLast() ? packet.payload.length() <= mtu : packet.payload.length() == mtu;
    }

    private RequestOutcome placeWrite(Packet packet, Packet header) {
        int left = header.dmaLength - received - packet.payload.length();
        if (packet.opcode.isLast() ? left != 0 : left <= 0) {
            return RequestOutcome.invalid(qp, Check.WRITE_LENGTH, (long) header.dmaLength - left, header.dmaLength);
        }
        // A write of no bytes needs no key (check_rkey in rxe_resp.c).
        if (header.dmaLength > 0) {
            Mr region = qp.remoteRegion(header.rkey, header.remoteAddress, header.dmaLength, Access.REMOTE_WRITE);
            if (region == null) {
                qp.events().keyRefused(header.rkey, header.remoteAddress, header.dmaLength, Access.REMOTE_WRITE);
                return RequestOutcome.ACCESS_VIOLATION;
            }
            region.store(header.remoteAddress + received, packet.payload);
        }
        return RequestOutcome.ACCEPTED;
    }
}
