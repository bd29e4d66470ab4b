package io.rdmasim.sim.host.rxe;

import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpState;
import io.rdmasim.api.SendRequest;
import io.rdmasim.sim.event.WaitEvent;
import io.rdmasim.sim.host.nic.PacketSource;
import io.rdmasim.sim.host.nic.RateLimiter;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.host.verbs.SendWqe;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Psn;
import org.jspecify.annotations.Nullable;

/**
 * Turns the send queue's requests into packets. Packets are numbered from 0 without wrapping, and a PSN is the starting
 * PSN plus that number. A READ is one packet that uses up the numbers of all its responses.
 */
final class RcRequester extends PacketSource {
    private final Qp qp;
    private final RcCompleter completer;

    private final TransferTimes times = new TransferTimes();

    private @Nullable SendWqe current;
    private long next;
    private long everSent;
    private long numbered;
    private int fetchesPosted;
    private int sinceAckRequest;
    private boolean stopped;

    RcRequester(Qp qp) {
        this.qp = qp;
        completer = new RcCompleter(qp, this, times);
    }

    RcCompleter completer() {
        return completer;
    }

    int psnOf(long packet) {
        return Psn.plus(qp.sqPsn(), packet);
    }

    /** How many packets have been sent, or asked for, at least once. */
    long everSent() {
        return everSent;
    }

    void posted(SendWqe wqe) {
        times.posted(qp.adapter().clock().now());
        wqe.firstPacket = numbered;
        numbered += wqe.isLocal() ? 0 : Segmenter.packetsFor(qp, wqe.length());
        wqe.lastPacket = numbered - 1;
        wqe.fetchesBefore = fetchesPosted;
        fetchesPosted += wqe.isFetch() ? 1 : 0;
        if (current == null) {
            current = wqe;
        }
        resume();
    }

    void resume() {
        if (current != null) {
            qp.port().transmitter().ring(this);
        }
    }

    /** Go-back-N: carries on from the first unacknowledged packet, which is in the oldest request. */
    void goBackTo(long packet) {
        next = packet;
        sinceAckRequest = 0;
        current = qp.queues().oldestSend();
        resume();
    }

    /**
     * Continues after an ACK. An ACK for an earlier transmission can be ahead of a resend, which then skips forward.
     */
    void acknowledgedUpTo(long packet) {
        if (next <= packet) {
            goBackTo(packet);
        } else {
            resume();
        }
    }

    /** Returns what the oldest request waits for. */
    WaitEvent.Awaited awaited(SendWqe oldest) {
        if (oldest.isFetch() && qp.get(QpAttr.MAX_QP_RD_ATOMIC) == 0) {
            return WaitEvent.Awaited.READ_DEPTH;
        }
        return completer.wasRefusedLast()
                ? WaitEvent.Awaited.RECEIVER
                : oldest.started ? WaitEvent.Awaited.RESPONSE : WaitEvent.Awaited.PORT;
    }

    void recordTimes() {
        if (!stopped) {
            times.record(qp, everSent);
        }
    }

    void stop() {
        recordTimes();
        stopped = true;
        completer.stop();
    }

    @Override
    protected double staticRate() {
        return qp.paths().staticRate();
    }

    @Override
    protected int priority() {
        return qp.paths().priority();
    }

    @Override
    protected @Nullable RateLimiter limiter() {
        return qp.paths().limiter();
    }

    @Override
    protected @Nullable Packet nextPacket() {
        for (SendWqe wqe = current; wqe != null && !stopped && mayProceed(wqe); wqe = current) {
            Packet packet = wqe.localError == null ? carryOut(wqe) : null;
            if (packet != null) {
                return packet;
            }
            if (wqe.localError != null) {
                completer.retire();
                return null;
            }
            current = wqe.next();
            completer.retire();
        }
        return null;
    }

    private boolean mayProceed(SendWqe wqe) {
        // SQD lets requests that have begun finish (req_next_wqe in rxe_req.c).
        if (completer.isWaitingForReceiver()
                || next - completer.acknowledged() > window()
                || (qp.state() == QpState.SQD && !wqe.started)) {
            return false;
        }
        if (wqe.request.operation() == SendRequest.Operation.LOCAL_INVALIDATE) {
            return wqe.started || wqe == qp.queues().oldestSend();
        }
        int fetchesOutstanding = wqe.fetchesBefore - completer.fetchesCompleted();
        if (wqe.request.has(SendRequest.Flag.FENCE) && fetchesOutstanding > 0) {
            return false;
        }
        if (wqe.isFetch() && fetchesOutstanding >= qp.get(QpAttr.MAX_QP_RD_ATOMIC)) {
            times.depthReached();
            return false;
        }
        return true;
    }

    /**
     * Makes the request's next packet. Returns null if the request has failed or is local. A local request is executed
     * only once, not again in a resend.
     */
    private @Nullable Packet carryOut(SendWqe wqe) {
        boolean again = wqe.started;
        wqe.started = true;
        if (wqe.isLocal()) {
            if (!again) {
                wqe.execute(qp);
            }
            return null;
        }
        int index = (int) (next - wqe.firstPacket);
        Packet packet = wqe.isFetch() ? fetch(wqe, index) : Segmenter.cut(qp, wqe, index, psnOf(next));
        if (packet == null) {
            return null;
        }
        if (next < everSent) {
            times.resent();
        } else if (wqe.isFetch() && wqe == qp.queues().oldestSend()) {
            times.loneFetchSent(qp.adapter().clock().now());
        }
        next = wqe.isFetch() ? wqe.lastPacket + 1 : next + 1;
        if (next > everSent) {
            everSent = next;
            // Sending counts as progress: on a busy port, a long message can take a while to reach its first ACK.
            if (wqe == qp.queues().oldestSend()) {
                qp.queues().progressed();
            }
        }
        if (packet.opcode.isLast()) {
            current = wqe.next();
        }
        if (packet.opcode.isLast() || ++sinceAckRequest == ackInterval()) {
            packet.ackRequest = true;
            sinceAckRequest = 0;
            completer.expectAck(next - 1);
        }
        return packet;
    }

    /**
     * Makes the packet of a READ or an atomic. A repeated READ asks only for the responses from number {@code index}
     * on.
     */
    private Packet fetch(SendWqe wqe, int index) {
        SendRequest.Remote remote = wqe.remote();
        Opcode opcode = switch (wqe.request.operation()) {
            case COMPARE_SWAP -> Opcode.RC_COMPARE_SWAP;
            case FETCH_ADD -> Opcode.RC_FETCH_ADD;
            default -> Opcode.RC_READ_REQUEST;
        };
        int offset = index * qp.pathMtu();
        Packet packet = qp.paths().newPacket(opcode, psnOf(next));
        packet.remoteAddress = remote.address() + offset;
        packet.rkey = remote.rkey();
        if (opcode.isAtomic()) {
            packet.atomic = new Packet.Atomic(remote.swapOrAdd(), remote.compare());
        } else {
            packet.dmaLength = wqe.length() - offset;
        }
        return packet;
    }

    /**
     * A long message asks for an acknowledgement this often, so that a resend need not start over. Soft-RoCE asks in
     * every 66th packet, because init_req_packet compares its count with RXE_MAX_PKT_PER_ACK, 64, before raising it.
     */
    private int ackInterval() {
        return qp.adapter().has(Quirk.SMALL_WINDOW) ? 66 : 64;
    }

    /**
     * The limit on unacknowledged packets. On hardware it is well below half the PSN space, so that old and new PSNs
     * can be told apart. Soft-RoCE's limit is RXE_MAX_UNACKED_PSNS, 128.
     */
    private int window() {
        return qp.adapter().has(Quirk.SMALL_WINDOW) ? 128 : 1 << 22;
    }
}
