package io.rdmasim.sim.host.rxe;

import io.rdmasim.api.QpAttr;
import io.rdmasim.sim.event.RcEvent;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Syndrome;

/** Emits the RC events that are recorded even without tracing: stalls, exhausted retries and refused requests. */
final class RcEvents {
    private RcEvents() {}

    /**
     * Records a stall or, if {@code forGood}, exhausted retries. {@code rnr} is true if the cause is an RNR NAK, not a
     * timeout.
     */
    static void stuck(Qp qp, boolean forGood, int psn, int sent, long waited, boolean rnr) {
        Recorder recorder = qp.adapter().recorder();
        recorder.emit(
                forGood
                        ? new RcEvent.RetriesSpent(recorder.now(), recorder.node(), psn, sent, waited, rnr, qp.side())
                        : new RcEvent.Stall(recorder.now(), recorder.node(), psn, sent, waited, rnr, qp.side()));
    }

    /** Records a wait for an ACK that is not the one which the QP's owner has asked for. */
    static void timerIfAltered(Qp qp, long used) {
        long asked = AckTimeouts.asked(qp);
        if (used != asked) {
            Recorder recorder = qp.adapter().recorder();
            recorder.emit(new RcEvent.AckTimer(recorder.now(), recorder.node(), asked, used, qp.side()));
        }
    }

    static void notReady(Qp qp) {
        int timer = qp.get(QpAttr.MIN_RNR_TIMER);
        long wait = Syndrome.rnrWait(Syndrome.rnrNak(timer));
        Recorder recorder = qp.adapter().recorder();
        recorder.emit(new RcEvent.NotReady(
                recorder.now(), recorder.node(), qp.queues().srqNumber(), timer, wait, qp.side()));
    }

    static void refused(Qp qp, Packet packet, RequestOutcome outcome) {
        RcEvent.Refusal refusal = switch (outcome) {
            case INVALID_REQUEST -> RcEvent.Refusal.INVALID_REQUEST;
            case ACCESS_VIOLATION -> RcEvent.Refusal.ACCESS_VIOLATION;
            case RECEIVE_TOO_SMALL -> RcEvent.Refusal.RECEIVE_TOO_SMALL;
            case RECEIVE_NOT_WRITABLE -> RcEvent.Refusal.RECEIVE_NOT_WRITABLE;
            case RECEIVE_UNUSABLE -> RcEvent.Refusal.RECEIVE_UNUSABLE;
            case COMPLETION_LOST -> RcEvent.Refusal.COMPLETION_LOST;
            case ACCEPTED, NOT_READY -> throw new IllegalArgumentException(outcome + " is no refusal");
        };
        Recorder recorder = qp.adapter().recorder();
        recorder.emit(new RcEvent.RequestRefused(
                recorder.now(),
                recorder.node(),
                refusal,
                packet.psn,
                packet.payload.length(),
                qp.pathMtu(),
                packet.opcode.isLast(),
                qp.side()));
    }
}
