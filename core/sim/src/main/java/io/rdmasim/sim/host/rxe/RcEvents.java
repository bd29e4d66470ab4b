package io.rdmasim.sim.host.rxe;

import io.rdmasim.api.QpAttr;
import io.rdmasim.sim.host.verbs.Qp;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Syndrome;

/** What the reliable transport records in every run: that it is stuck, and why a responder said no. */
@SuppressWarnings("EnumOrdinal") // An index into an event's labels.
final class RcEvents {

    private static final Field PSN = Field.number("psn");
    private static final Field[] STUCK = {PSN, Field.number("sent"), Field.time("waited"), Field.number("rnr")};

    private static final EventType STALLED = EventType.ofSide("rc.stall", STUCK);
    private static final EventType GAVE_UP = EventType.ofSide("rc.retries_spent", STUCK);
    private static final EventType NOT_READY =
            EventType.ofSide("rc.not_ready", Field.number("srq"), Field.number("timer"), Field.time("wait"));
    private static final EventType REFUSED = EventType.ofSide(
            "rc.refused",
            Field.choice("verdict", Verdict.values()),
            PSN,
            Field.number("bytes"),
            Field.number("mtu"),
            Field.number("last"));

    private RcEvents() {}

    /** {@code rnr} tells whether it was an RNR NAK, and not silence, that it had last. */
    static void stuck(Qp qp, boolean forGood, int psn, int sent, long waited, boolean rnr) {
        qp.adapter().recorder().emit(forGood ? GAVE_UP : STALLED, qp.side(), psn, sent, waited, rnr ? 1 : 0);
    }

    static void notReady(Qp qp) {
        int timer = qp.get(QpAttr.MIN_RNR_TIMER);
        qp.adapter()
                .recorder()
                .emit(NOT_READY, qp.side(), qp.queues().srqNumber(), timer, Syndrome.rnrWait(Syndrome.rnrNak(timer)));
    }

    static void refused(Qp qp, Packet packet, Verdict verdict) {
        qp.adapter()
                .recorder()
                .emit(
                        REFUSED,
                        qp.side(),
                        verdict.ordinal(),
                        packet.psn,
                        packet.payload.length(),
                        qp.get(QpAttr.PATH_MTU),
                        packet.opcode.isLast() ? 1 : 0);
    }
}
