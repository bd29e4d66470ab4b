package io.rdmasim.analysis.explain;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.RcEvent.AckTimer;
import java.util.Optional;

/** Explains what follows when an adapter waits longer or shorter for an ACK than its queue pair's timeout says. */
final class AckTimers {

    private final History history;

    AckTimers(History history) {
        this.history = history;
    }

    /** Returns a clause on how a side's adapter timed its tries, or nothing if it did so as it was asked to. */
    String remarkOn(End end) {
        return of(end).map(timer -> "; " + describe(timer)).orElse("");
    }

    /** Explains packets that were sent again although none was lost, if the adapter did not wait for the timeout. */
    Optional<Cause> ofNeedlessResends(End end) {
        return of(end).filter(AckTimers::isEarly)
                .map(timer -> Cause.root(
                                "adaptive-retransmission",
                                "an adapter sends again before the round trip is over",
                                () -> "no packet of it was dropped, but " + describe(timer))
                        .remedy(Remedy.PLAIN_RETRANSMISSION));
    }

    /** Puts the adapter's timer in front of the reason for a side's timeouts, if it made them longer or more. */
    Cause inFrontOf(Cause reason, End end) {
        return of(end).filter(timer -> !isEarly(timer) || reason.mechanism().equals(PacketCauses.DELAYED))
                .map(timer -> {
                    Cause timed = reason.ledTo(
                            isEarly(timer) ? "adaptive-retransmission" : "timeout-floor", () -> describe(timer));
                    return isEarly(timer) ? timed.remedy(Remedy.PLAIN_RETRANSMISSION) : timed;
                })
                .orElse(reason);
    }

    private Optional<AckTimer> of(End end) {
        return history.own(AckTimer.class, end, Time.NEVER).findFirst();
    }

    private static boolean isEarly(AckTimer timer) {
        return timer.used() < timer.asked();
    }

    private String describe(AckTimer timer) {
        return (isEarly(timer)
                        ? "%s retransmits adaptively, first after %s, although the QP's timeout is %s"
                        : "%s waits at least %s for an ACK, although the QP's timeout is %s")
                .formatted(history.name(timer), Quantities.span(timer.used()), Quantities.span(timer.asked()));
    }
}
