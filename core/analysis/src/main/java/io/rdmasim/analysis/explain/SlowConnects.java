package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.IbCmEvent;
import java.util.List;
import java.util.Optional;

/** The connections that came up, but only after a long wait that the record accounts for. */
final class SlowConnects implements Rule {

    /** A connect on an idle fabric takes some milliseconds. */
    private static final long SLOW = 100 * Time.MILLISECOND;

    @Override
    public void apply(Inquiry inquiry, Failures failures) {
        History history = inquiry.history();
        history.all(ConnectionEvent.Established.class)
                .filter(up -> up.localId() != 0 && up.time() - up.side().since() >= SLOW)
                .forEach(up -> {
                    End end = history.endOf(up);
                    ofBacklog(inquiry, end, up.time())
                            .or(() -> PacketCauses.known(inquiry.tracer().ofSilence(end, end.since(), up.time())))
                            .ifPresent(reason -> failures.report(
                                    Symptom.SLOW_CONNECT,
                                    "",
                                    up,
                                    () -> reason.ledTo(
                                            "slow-connect",
                                            () -> "connection %s of %s to %s took %s to come up"
                                                    .formatted(
                                                            up.connection(),
                                                            history.name(up),
                                                            history.name(end.peer()),
                                                            Quantities.span(up.time() - end.since())))));
                });
    }

    /** Explains a connect whose REQs met a full backlog, and waited for the CM's timeout each time. */
    private static Optional<Cause> ofBacklog(Inquiry inquiry, End end, long until) {
        List<IbCmEvent.Refused> drops = History.only(
                        IbCmEvent.Refused.class, inquiry.history().peersView(end, until).stream())
                .filter(refused -> refused.why() == IbCmEvent.Refusal.BACKLOG_FULL)
                .toList();
        return drops.stream()
                .findFirst()
                .map(first -> inquiry.tracer()
                        .follow(first)
                        .ledTo(
                                "req-repeated",
                                () -> "its REQ was dropped %s, and each drop cost %s"
                                        .formatted(
                                                Quantities.times(drops.size()),
                                                Quantities.span((until - first.time()) / drops.size()))));
    }
}
