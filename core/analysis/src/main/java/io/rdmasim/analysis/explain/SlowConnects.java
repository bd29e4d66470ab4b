package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.RdmaCmEvent.Slow;
import io.rdmasim.sim.event.RdmaCmEvent.Stage;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The connections that came up, but only after a long wait, and where their time went. */
final class SlowConnects implements Rule {

    /** A connect on an idle fabric takes some milliseconds. One that a loss or a fault holds up is slow from here on. */
    private static final long SLOW = 100 * Time.MILLISECOND;

    /** The same for one that only waits its turn, as it does whenever many connect at once. */
    private static final long SLOW_IN_TURN = 250 * Time.MILLISECOND;

    @Override
    public void apply(Inquiry inquiry, Failures failures) {
        History history = inquiry.history();
        Map<Integer, List<Slow>> slowReplies = history.all(Slow.class)
                .filter(slow -> slow.spent().forReply() >= SLOW)
                .collect(Collectors.groupingBy(history::peerOf));
        history.all(ConnectionEvent.Established.class)
                .filter(up -> up.localId() != 0 && up.time() - up.side().since() >= SLOW)
                .forEach(up -> {
                    End end = history.endOf(up);
                    long took = up.time() - end.since();
                    // A stored run may lack the stages. It then shows only the waits that have a cause on record.
                    Optional<Slow> stages =
                            history.own(Slow.class, end, up.time()).findFirst();
                    stages.map(slow ->
                                    ofLongestStage(inquiry, end, slow, slowReplies.getOrDefault(end.peer(), List.of())))
                            .or(() -> PacketCauses.known(ofSilence(inquiry, end, up.time())))
                            .filter(reason -> took >= SLOW_IN_TURN || reason.involvesFaultOrLoss())
                            .ifPresent(reason -> failures.report(
                                    Symptom.SLOW_CONNECT,
                                    "",
                                    up,
                                    () -> reason.ledTo("slow-connect", () -> describe(history, up, took, stages))));
                });
    }

    private static String describe(History history, ConnectionEvent.Established up, long took, Optional<Slow> stages) {
        return "connection %s of %s to %s took %s to come up%s"
                .formatted(
                        up.connection(),
                        history.name(up),
                        history.name(history.peerOf(up)),
                        Quantities.span(took),
                        stages.map(slow -> "; it waited " + TimeoutCauses.describe(slow.spent()))
                                .orElse(""));
    }

    /** {@code slowReplies} are the connects that waited long for a REP from the same peer. */
    private static Cause ofLongestStage(Inquiry inquiry, End end, Slow slow, List<Slow> slowReplies) {
        String host = inquiry.history().name(end.node());
        String peer = inquiry.history().name(end.peer());
        long until = slow.time();
        return switch (Collections.max(List.of(Stage.values()), Comparator.comparingLong(slow.spent()::in))) {
            case ADDRESS_QUEUE -> TimeoutCauses.addressQueueOf(host);
            case OWNER ->
                inquiry.faults()
                        .during(end.node(), end.since(), until, FaultEffect.PROCESS_PAUSE)
                        .map(inquiry.faults()::causeOf)
                        .orElseGet(() -> Cause.root(Root.busyProcess(host)));
            case ROUTE ->
                inquiry.packets()
                        .ofQueries(end.node(), end.since(), until)
                        .orElseGet(() -> guess(
                                "sa-slow",
                                "the subnet administrator was slow to answer",
                                "no path query was lost, so the time went in the administrator's queue"));
            case ADDRESS ->
                ofSilence(inquiry, end, until)
                        .or(() -> inquiry.packets().ofResolution(end.node(), end.peer(), end.since(), until))
                        .orElseGet(() -> guess(
                                "address-slow",
                                "an address took long to resolve",
                                "no packet of the look-up was lost, so its answer came late"));
            case REPLY ->
                ofSilence(inquiry, end, until)
                        .orElseGet(() ->
                                slowAccept("nothing was lost or refused, so " + peer + " took that long to answer"));
            case DATA ->
                ofSilence(inquiry, end, until)
                        // An NVMe-oF controller is up only when its other queues are.
                        .or(() -> inquiry.tracer()
                                .ofLastFailureBetween(end, until)
                                .map(Cause::inferred))
                        .orElseGet(() -> slowReplies.stream()
                                        .anyMatch(other -> other.side().since() < until && other.time() > end.since())
                                ? slowAccept("nothing was lost, and " + peer + " was busy accepting others")
                                : guess(
                                        "slow-set-up",
                                        "apps or drivers were slow to set a connection up",
                                        "nothing was lost, so the time after the REP went in work on " + host + " or "
                                                + peer));
        };
    }

    private static Optional<Cause> ofSilence(Inquiry inquiry, End end, long until) {
        return ofBacklog(inquiry, end, until)
                .or(() -> inquiry.tracer().connections().ofSilence(end, end.since(), until));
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
                                () -> "its REQ was dropped %s, and each drop cost about %s"
                                        .formatted(
                                                Words.times(drops.size()),
                                                Quantities.span((until - first.time()) / drops.size()))));
    }

    private static Cause slowAccept(String words) {
        return Cause.root(Root.SLOW_ACCEPT, () -> words).inferred();
    }

    private static Cause guess(String kind, String summary, String words) {
        return Cause.root(kind, summary, () -> words).inferred();
    }
}
