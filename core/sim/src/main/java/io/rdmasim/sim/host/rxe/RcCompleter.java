package io.rdmasim.sim.host.rxe;

import static io.rdmasim.api.Time.NANOSECOND;

import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpState;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.host.verbs.SendWqe;
import io.rdmasim.sim.host.verbs.WorkQueues;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Psn;
import io.rdmasim.sim.wire.Syndrome;

/** Takes the peer's ACKs and NAKs, completes requests, and decides when to resend and when to give up. */
final class RcCompleter {
    private static final EventType TIMEOUT = EventType.detail("rc.timeout", Field.number("qpn"), Field.number("psn"));
    private static final long TIMEOUT_UNIT = 4096 * NANOSECOND;
    private static final int RNR_RETRY_FOREVER = 7;

    private final Qp qp;
    private final RcRequester requester;
    /** Runs for an acknowledgement, or for the wait after an RNR NAK; never for both. */
    private final Timer timer;

    private long acknowledged;
    private long lastAckRequest = -1;
    private int retries;
    private int rnrRetries;
    private boolean waitingForReceiver;

    RcCompleter(Qp qp, RcRequester requester) {
        this.qp = qp;
        this.requester = requester;
        timer = qp.adapter().clock().timer(this::expired);
    }

    /** How many packets the peer is known to have taken. */
    long acknowledged() {
        return acknowledged;
    }

    boolean isWaitingForReceiver() {
        return waitingForReceiver;
    }

    void expectAck(long packet) {
        lastAckRequest = packet;
        if (!timer.isArmed()) {
            startAckTimer();
        }
    }

    void response(Packet response) {
        long packet = acknowledged + Psn.distance(response.psn, requester.psnOf(acknowledged));
        if (packet < acknowledged || packet >= requester.everSent()) {
            return;
        }
        int syndrome = response.syndrome;
        // A NAK acknowledges everything before the packet that it names.
        advanceTo(Syndrome.isAck(syndrome) ? packet + 1 : packet);
        if (Syndrome.isAck(syndrome) || qp.state() == QpState.ERR) {
            return;
        }
        switch (syndrome) {
            case Syndrome.NAK_SEQUENCE -> retry();
            case Syndrome.NAK_INVALID_REQUEST -> fail(WcStatus.REM_INV_REQ_ERR);
            case Syndrome.NAK_REMOTE_ACCESS -> fail(WcStatus.REM_ACCESS_ERR);
            case Syndrome.NAK_REMOTE_OPERATION -> fail(WcStatus.REM_OP_ERR);
            default -> {
                if (Syndrome.isRnrNak(syndrome)) {
                    waitForReceiver(Syndrome.rnrWait(syndrome));
                }
            }
        }
    }

    /** Completes the requests that are done, in order. */
    void retire() {
        WorkQueues queues = qp.queues();
        for (SendWqe wqe = queues.oldestSend(); wqe != null; wqe = queues.oldestSend()) {
            if (wqe.localError != null) {
                fail(wqe.localError);
            } else if (wqe.lastPacket < acknowledged) {
                queues.completeSend(WcStatus.SUCCESS);
            } else {
                return;
            }
        }
    }

    void stop() {
        timer.cancel();
    }

    /** Progress earns back all retries. */
    private void advanceTo(long count) {
        if (count == acknowledged) {
            return;
        }
        acknowledged = count;
        retries = 0;
        rnrRetries = 0;
        waitingForReceiver = false;
        timer.cancel();
        if (lastAckRequest >= acknowledged) {
            startAckTimer();
        }
        retire();
        requester.acknowledgedUpTo(acknowledged);
    }

    /** A timeout of 0 means none. */
    private void startAckTimer() {
        int exponent = qp.get(QpAttr.TIMEOUT);
        if (exponent > 0) {
            timer.arm(TIMEOUT_UNIT << exponent);
        }
    }

    private void expired() {
        if (waitingForReceiver) {
            waitingForReceiver = false;
            resend();
            return;
        }
        Recorder recorder = qp.adapter().recorder();
        recorder.count(Counter.RC_TIMEOUTS);
        recorder.emit(TIMEOUT, qp.number(), requester.psnOf(acknowledged));
        retry();
    }

    private void retry() {
        if (waitingForReceiver) {
            return;
        }
        if (retries++ >= qp.get(QpAttr.RETRY_CNT)) {
            fail(WcStatus.RETRY_EXC_ERR);
        } else {
            resend();
        }
    }

    private void waitForReceiver(long wait) {
        if (waitingForReceiver) {
            return;
        }
        int allowed = qp.get(QpAttr.RNR_RETRY);
        if (allowed != RNR_RETRY_FOREVER && rnrRetries++ >= allowed) {
            fail(WcStatus.RNR_RETRY_EXC_ERR);
            return;
        }
        // The peer has answered, so the path works.
        retries = 0;
        waitingForReceiver = true;
        timer.arm(wait);
    }

    private void resend() {
        timer.cancel();
        lastAckRequest = -1;
        requester.goBackTo(acknowledged);
    }

    private void fail(WcStatus status) {
        qp.queues().completeSend(status);
        qp.fail();
    }
}
