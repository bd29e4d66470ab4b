package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.RdmaCmEvent.Stage;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The connections that came up, but only after a long wait, and where their time went. */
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
                    // A stored run may lack the stages. It then shows only the waits that have a cause on record.
                    Optional<RdmaCmEvent.Spent> spent = history.own(RdmaCmEvent.Slow.class, end, up.time())
                            .findFirst()
                            .map(RdmaCmEvent.Slow::spent);
                    spent.map(stages -> ofLongestStage(inquiry, end, stages, up.time()))
                            .or(() -> ofSilence(inquiry, end, up.time()))
                            .ifPresent(reason -> failures.report(
                                    Symptom.SLOW_CONNECT,
                                    "",
                                    up,
                                    () -> reason.ledTo(
                                            "slow-connect",
                                            () -> "connection %s of %s to %s took %s to come up%s"
                                                    .formatted(
                                                            up.connection(),
                                                            history.name(up),
                                                            history.name(end.peer()),
                                                            Quantities.span(up.time() - end.since()),
                                                            spent.map(stages -> "; it waited "
                                                                            + TimeoutCauses.describe(stages))
                                                                    .orElse("")))));
                });
    }

    private static Cause ofLongestStage(Inquiry inquiry, End end, RdmaCmEvent.Spent spent, long until) {
        String host = inquiry.history().name(end.node());
        String peer = inquiry.history().name(end.peer());
        return switch (Collections.max(List.of(Stage.values()), Comparator.comparingLong(spent::in))) {
            case ADDRESS_QUEUE ->
                Cause.root(
                        "address-queue",
                        "connects waited too long in the address queue of " + host,
                        () -> host + " resolves addresses, and builds its drivers' queues, one at a time");
            case OWNER ->
                ofProcess(inquiry, end.node(), end.since(), until)
                        .orElseGet(() -> Cause.root(
                                "busy-process",
                                "the process on " + host + " was busy",
                                () -> "the process on " + host + " was slow to take the connect's next step"));
            case ROUTE ->
                PacketCauses.known(inquiry.packets().ofQueries(end.node(), end.since(), until))
                        .orElseGet(() -> Cause.root(
                                        "sa-slow",
                                        "the subnet administrator was slow to answer",
                                        () ->
                                                "no path query was lost, so the time went in the administrator's queue or on the way")
                                .inferred());
            case ADDRESS ->
                ofSilence(inquiry, end, until)
                        .orElseGet(() -> Cause.root(
                                "address-slow",
                                "an address took long to resolve",
                                () -> "no packet of the look-up was lost"));
            case DATA ->
                ofSilence(inquiry, end, until)
                        .orElseGet(() -> Cause.root(
                                        "slow-set-up",
                                        "apps or drivers were slow to set a connection up",
                                        () -> "nothing was lost, so the time after the REP went in work on %s or %s"
                                                .formatted(host, peer))
                                .inferred());
            case REPLY ->
                ofSilence(inquiry, end, until)
                        .orElseGet(() -> Cause.root(
                                        "slow-accept",
                                        "a server was slow to accept",
                                        () -> "nothing was lost or refused, so " + peer + " took that long to answer")
                                .inferred());
        };
    }

    private static Optional<Cause> ofProcess(Inquiry inquiry, int host, long from, long until) {
        return inquiry.faults()
                .during(host, from, until, FaultEffect.PROCESS_PAUSE)
                .map(inquiry.faults()::causeOf);
    }

    private static Optional<Cause> ofSilence(Inquiry inquiry, End end, long until) {
        return ofBacklog(inquiry, end, until)
                .or(() -> PacketCauses.known(inquiry.tracer().ofSilence(end, end.since(), until)));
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
