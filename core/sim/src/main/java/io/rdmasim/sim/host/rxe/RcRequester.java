package io.rdmasim.sim.host.rxe;

import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpState;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.host.nic.PacketSource;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.SendWqe;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Psn;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the send queue's requests into packets. Packets are counted from the first without wrapping; a PSN is that
 * count on top of the starting one.
 */
final class RcRequester extends PacketSource {
    /** A long message asks for an acknowledgement this often, so that a resend need not start over. */
    private static final int ACK_INTERVAL = 64;
    /** Well inside the half of the PSN circle that can be told from the past. */
    private static final long MAX_UNACKNOWLEDGED = 1 << 22;

    private final Qp qp;
    private final RcCompleter completer;
    private final int startingPsn;
    private @Nullable SendWqe current;
    private long next;
    private long everSent;
    private long numbered;
    private boolean stopped;

    RcRequester(Qp qp) {
        this.qp = qp;
        startingPsn = qp.get(QpAttr.SQ_PSN);
        completer = new RcCompleter(qp, this);
    }

    RcCompleter completer() {
        return completer;
    }

    int psnOf(long packet) {
        return Psn.plus(startingPsn, packet);
    }

    /** How many packets have been sent at least once. */
    long everSent() {
        return everSent;
    }

    void posted(SendWqe wqe) {
        wqe.firstPacket = numbered;
        wqe.lastPacket = numbered + Math.max(0, wqe.request.buffer().length() - 1) / qp.get(QpAttr.PATH_MTU);
        numbered = wqe.lastPacket + 1;
        if (current == null) {
            current = wqe;
        }
        resume();
    }

    void resume() {
        if (current != null) {
            qp.transmitter().ring(this);
        }
    }

    /** Go-back-N: carries on from the first unacknowledged packet, which is in the oldest request. */
    void goBackTo(long packet) {
        next = packet;
        current = qp.queues().oldestSend();
        resume();
    }

    /** An acknowledgement of an earlier pass can overtake a resend. */
    void acknowledgedUpTo(long packet) {
        if (next < packet) {
            goBackTo(packet);
        } else {
            resume();
        }
    }

    void stop() {
        stopped = true;
        completer.stop();
    }

    @Override
    protected @Nullable Packet nextPacket() {
        SendWqe wqe = current;
        if (wqe == null || stopped || !maySend(wqe)) {
            return null;
        }
        Payload payload = gather(wqe);
        if (payload == null) {
            wqe.localError = WcStatus.LOC_PROT_ERR;
            completer.retire();
            return null;
        }
        Packet packet = build(wqe, payload);
        if (packet.ackRequest) {
            completer.expectAck(next);
        }
        if (next++ == wqe.lastPacket) {
            current = wqe.next();
        }
        everSent = Math.max(everSent, next);
        return packet;
    }

    private boolean maySend(SendWqe wqe) {
        // SQD lets requests that have begun finish.
        boolean drained = qp.state() == QpState.SQD && wqe.firstPacket >= everSent;
        return !drained
                && wqe.localError == null
                && !completer.isWaitingForReceiver()
                && next - completer.acknowledged() < MAX_UNACKNOWLEDGED;
    }

    /** The next packet's share of the buffer, or null if its key does not allow that. */
    private @Nullable Payload gather(SendWqe wqe) {
        Sge buffer = wqe.request.buffer();
        if (buffer.length() == 0) {
            return Payload.EMPTY;
        }
        int mtu = qp.get(QpAttr.PATH_MTU);
        long offset = (next - wqe.firstPacket) * mtu;
        Mr region = qp.region(buffer.lkey(), buffer.address(), buffer.length(), 0);
        return region == null
                ? null
                : region.load(buffer.address() + offset, (int) Math.min(mtu, buffer.length() - offset));
    }

    private Packet build(SendWqe wqe, Payload payload) {
        SendRequest request = wqe.request;
        SendRequest.RemoteMemory target = request.target();
        boolean first = next == wqe.firstPacket;
        boolean last = next == wqe.lastPacket;
        Opcode opcode = Opcode.rcRequest(
                target != null, first, last, request.immediate().isPresent());
        Packet packet = new Packet(opcode, qp.transmitter().port().lid(), qp.get(QpAttr.AV), qp.get(QpAttr.DEST_QPN));
        packet.psn = psnOf(next);
        packet.ackRequest = last || (next - wqe.firstPacket + 1) % ACK_INTERVAL == 0;
        packet.payload = payload;
        if (target != null && first) {
            packet.remoteAddress = target.address();
            packet.rkey = target.rkey();
            packet.dmaLength = request.buffer().length();
        }
        if (opcode.hasImmediate()) {
            packet.immediate = request.immediate().getAsInt();
        }
        return packet;
    }
}
