package io.rdmasim.sim.host.rxe;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpState;
import io.rdmasim.api.Time;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.engine.EmbeddedTimer;
import io.rdmasim.sim.event.RcEvent;
import io.rdmasim.sim.event.VerbsEvent.Check;
import io.rdmasim.sim.host.verbs.Dma;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.Quirk;
import io.rdmasim.sim.host.verbs.SendWqe;
import io.rdmasim.sim.host.verbs.WorkQueues;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Psn;
import io.rdmasim.sim.wire.Syndrome;

/** Takes the peer's responses, completes requests, and decides when to resend and when to give up. Its timer runs either for the wait for an ACK or for the wait after an RNR NAK, never for both at once. */
final class RcCompleter extends EmbeddedTimer {
    private static final int MOST_RETRIES = 7;

    private final Qp qp;
    private final RcRequester requester;
    private final TransferTimes times;

    private long acknowledged;
    private long lastAckRequest = -1;
    private int fetchesCompleted;
    private int retries;
    private int rnrRetries;
    private boolean waitingForReceiver;

    // These fields describe a stall in events: when progress stopped, and how many resends have followed.
    private long waitingSince = Time.NEVER;
    private int resends;
    private boolean stalled;
    private boolean refusedLast;
    private boolean everTimedOut;
    private long timerStartedAt;

    /**
     * Whether a resend is under way. Many responses reveal the same gap, and only the first may start a resend
     * (started_retry in rxe_completer).
     */
    private boolean resending;

    RcCompleter(Qp qp, RcRequester requester, TransferTimes times) {
        super(qp.adapter().clock());
        this.times = times;
        this.qp = qp;
        this.requester = requester;
    }

    /** Returns how many packets the peer has acknowledged or answered. */
    long acknowledged() {
        return acknowledged;
    }

    int fetchesCompleted() {
        return fetchesCompleted;
    }

    boolean isWaitingForReceiver() {
        return waitingForReceiver;
    }

    /** Tells whether the last try was answered by an RNR NAK. */
    boolean wasRefusedLast() {
        return refusedLast;
    }

    void expectAck(long packet) {
        lastAckRequest = packet;
        waitingSince = Math.min(waitingSince, now());
        if (!isTimerArmed()) {
            startAckTimer();
        }
    }

    /** Handles a response. Any response implicitly acknowledges the packets before the one that it names. */
    void response(Packet response) {
        long packet = acknowledged + Psn.distance(response.psn, requester.psnOf(acknowledged));
        if (packet < acknowledged || packet >= requester.everSent()) {
            return;
        }
        boolean plain = response.opcode == Opcode.RC_ACKNOWLEDGE;
        long implied = plain ? impliedBy(response.syndrome, packet) : packet;
        long answered = firstUnanswered(implied);
        advanceTo(answered);
        if (qp.state() == QpState.ERR) {
            return;
        }
        if (answered < implied) {
            if (qp.adapter().has(Quirk.IGNORES_READ_GAPS)
                    && packet <= requireNonNull(qp.queues().oldestSend()).lastPacket) {
                return;
            }
            // An implied NAK: the peer is past a READ or an atomic whose response has not come (check_psn in
            // rxe_comp.c).
            qp.adapter().recorder().observer().add(Counter.RC_IMPLIED_NAKS, resending ? 0 : 1);
            gapSeen();
        } else if (!plain) {
            fetched(response, requireNonNull(qp.queues().oldestSend()));
        } else if (!Syndrome.isAck(response.syndrome)) {
            refused(response.syndrome);
        }
    }

    /** Completes the requests that are done, in order. */
    void retire() {
        WorkQueues queues = qp.queues();
        for (SendWqe wqe = queues.oldestSend(); wqe != null; wqe = queues.oldestSend()) {
            if (wqe.localError != null) {
                fail(wqe.localError);
            } else if (wqe.started && wqe.lastPacket < acknowledged) {
                fetchesCompleted += wqe.isFetch() ? 1 : 0;
                times.completed(wqe);
                queues.completeSend(WcStatus.SUCCESS);
            } else {
                break;
            }
        }
        qp.checkDrained();
    }

    /** Resends on a new path after a migration, with the full retry count. */
    void startOver() {
        retries = 0;
        waitingForReceiver = false;
        resend();
    }

    String describe() {
        return isTimerArmed()
                ? "%s for PSN %s, sent %s times, until %s"
                        .formatted(
                                waitingForReceiver ? "a receive" : "an ACK",
                                Table.hex(requester.psnOf(acknowledged)),
                                resends + 1,
                                Table.time(timerDeadline()))
                : "";
    }

    void stop() {
        discardTimer();
    }

    /** Returns how many packets an ACK or a NAK for {@code packet} implicitly acknowledges. */
    private long impliedBy(int syndrome, long packet) {
        if (!Syndrome.isRnrNak(syndrome) || !qp.adapter().has(Quirk.RNR_RESTARTS_MESSAGE)) {
            return Syndrome.isAck(syndrome) ? packet + 1 : packet;
        }
        SendWqe wqe = requireNonNull(qp.queues().oldestSend());
        while (wqe.lastPacket < packet) {
            wqe = requireNonNull(wqe.next());
        }
        return Math.max(acknowledged, wqe.firstPacket);
    }

    /** The first packet below {@code limit} that still needs a response of its own, or else the limit. */
    private long firstUnanswered(long limit) {
        for (SendWqe wqe = qp.queues().oldestSend(); wqe != null && wqe.firstPacket < limit; wqe = wqe.next()) {
            if (wqe.isFetch()) {
                return Math.max(acknowledged, wqe.firstPacket);
            }
        }
        return limit;
    }

    /** Places the expected response to a READ or an atomic. It belongs to {@code wqe}, the oldest request. */
    private void fetched(Packet response, SendWqe wqe) {
        int mtu = qp.pathMtu();
        int offset = (int) (acknowledged - wqe.firstPacket) * mtu;
        times.fetchAnswered(now());
        Payload data = response.atomic == null ? response.payload : Words.encode(response.atomic.data());
        if (!wqe.isFetch()
                || wqe.isAtomic() != response.opcode.hasOldValue()
                || data.length() != Math.min(mtu, wqe.length() - offset)) {
            qp.events().failed(Check.RESPONSE_LENGTH, data.length(), Math.min(mtu, wqe.length() - offset));
            fail(WcStatus.BAD_RESP_ERR);
        } else if (!Dma.scatter(qp, wqe.request.buffers(), offset, data)) {
            qp.events().buffersRefused(qp.pd(), wqe.request.buffers(), Access.LOCAL_WRITE);
            fail(WcStatus.LOC_PROT_ERR);
        } else {
            qp.adapter().recorder().observer().add(Counter.BYTES_DELIVERED, response.payload.length());
            advanceTo(acknowledged + 1);
        }
    }

    private void refused(int syndrome) {
        if (Syndrome.isRnrNak(syndrome)) {
            waitForReceiver(Syndrome.rnrWait(syndrome));
            return;
        }
        switch (syndrome) {
            case Syndrome.NAK_SEQUENCE -> gapSeen();
            case Syndrome.NAK_INVALID_REQUEST -> fail(WcStatus.REM_INV_REQ_ERR);
            case Syndrome.NAK_REMOTE_ACCESS -> fail(WcStatus.REM_ACCESS_ERR);
            default -> fail(WcStatus.REM_OP_ERR);
        }
    }

    /**
     * Notes that {@code count} packets are acknowledged. Progress resets both retry counts, but does not end an RNR
     * wait.
     */
    private void advanceTo(long count) {
        if (count == acknowledged) {
            return;
        }
        acknowledged = count;
        times.progressed(now());
        refusedLast = false;
        qp.queues().progressed();
        retries = 0;
        rnrRetries = 0;
        resending = false;
        waitingSince = lastAckRequest >= acknowledged ? now() : Time.NEVER;
        resends = 0;
        stalled = false;
        if (!waitingForReceiver) {
            cancelTimer();
            if (lastAckRequest >= acknowledged) {
                startAckTimer();
            }
        }
        retire();
        requester.acknowledgedUpTo(acknowledged);
    }

    /** Starts the ACK timer, unless the QP's timeout is 0, which means no timeout (rxe_qp_from_attr). */
    private void startAckTimer() {
        if (qp.timeout() > 0) {
            timerStartedAt = now();
            armTimer(qp.adapter().timerDelay(AckTimeouts.after(retries, qp), false));
        }
    }

    @Override
    protected void timerExpired() {
        if (!everTimedOut && !waitingForReceiver) {
            everTimedOut = true;
            RcEvents.timerIfAltered(qp, AckTimeouts.after(retries, qp));
        }
        if (!stalled && now() - waitingSince >= WorkQueues.STALL) {
            stalled = true;
            recordStuck(false, waitingForReceiver);
        }
        if (waitingForReceiver) {
            waitingForReceiver = false;
            times.waitedForReceiver(now() - timerStartedAt);
            resend();
            return;
        }
        Recorder recorder = qp.adapter().recorder();
        recorder.count(Counter.RC_TIMEOUTS);
        times.timedOut(now() - timerStartedAt);
        refusedLast = false;
        if (recorder.isTracing()) {
            recorder.emit(new RcEvent.AckTimeout(
                    recorder.now(), recorder.node(), qp.number(), requester.psnOf(acknowledged)));
        }
        retry();
    }

    private void gapSeen() {
        if (!resending && !waitingForReceiver) {
            retry();
        }
    }

    private void retry() {
        boolean endless =
                qp.get(QpAttr.RETRY_CNT) == MOST_RETRIES && qp.adapter().has(Quirk.ENDLESS_RETRY);
        int allowed = AckTimeouts.retries(qp);
        if (endless || retries < allowed) {
            retries = Math.min(retries + 1, allowed);
            resending = true;
            resend();
        } else if (!qp.paths().migrate()) {
            recordStuck(true, false);
            fail(WcStatus.RETRY_EXC_ERR);
        }
    }

    private void waitForReceiver(long wait) {
        if (waitingForReceiver) {
            return;
        }
        int allowed = qp.get(QpAttr.RNR_RETRY);
        if (allowed != MOST_RETRIES && rnrRetries++ >= allowed) {
            recordStuck(true, true);
            fail(WcStatus.RNR_RETRY_EXC_ERR);
            return;
        }
        // The peer has answered, so the path works.
        retries = 0;
        waitingSince = Math.min(waitingSince, now());
        resending = false;
        waitingForReceiver = true;
        refusedLast = true;
        timerStartedAt = now();
        armTimer(qp.adapter().timerDelay(wait, true));
    }

    private void resend() {
        resends++;
        cancelTimer();
        lastAckRequest = -1;
        requester.goBackTo(acknowledged);
    }

    private void fail(WcStatus status) {
        qp.queues().completeSend(status);
        qp.fail(null);
    }

    private void recordStuck(boolean forGood, boolean rnr) {
        RcEvents.stuck(qp, forGood, requester.psnOf(acknowledged), resends + 1, Math.max(0, now() - waitingSince), rnr);
    }

    private long now() {
        return clock.now();
    }
}
