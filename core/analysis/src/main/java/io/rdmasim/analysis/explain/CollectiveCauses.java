package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.evidence.Words;
import io.rdmasim.api.Time;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.CollectiveEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FailureEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.verbs.WorkQueues;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Explains why a collective job failed, stalled or did not finish. */
final class CollectiveCauses {
    private final History history;
    private final Topology topology;
    private final NodeFaults faults;

    private final CallCauses calls;
    private final CauseTracer tracer;
    private final CollectiveStalls stalls;
    private final Map<Integer, Cause> unfinished = new HashMap<>();
    /** The starts of each job's processes, by app. It is filled on first use. */
    private @Nullable Map<Integer, List<CollectiveEvent.Init>> jobs;

    CollectiveCauses(
            History history,
            Topology topology,
            NodeFaults faults,
            CallCauses calls,
            CauseTracer tracer,
            CollectiveStalls stalls) {
        this.history = history;
        this.topology = topology;
        this.faults = faults;

        this.calls = calls;
        this.tracer = tracer;
        this.stalls = stalls;
    }

    /** Reports each stall that was long, or that a fault or a loss caused. A short wait in heavy traffic is no failure. */
    static void reportStalls(Inquiry inquiry, Rule.Failures failures) {
        CollectiveCauses causes = inquiry.tracer().collectives();
        for (CollectiveStalls.Stall stall : causes.stalls.all()) {
            if (causes.lengthOf(stall) >= WorkQueues.STALL || stall.reason().involvesFaultOrLoss()) {
                failures.report(
                        Failure.Symptom.STALL,
                        causes.nameOf(stall.first().app()),
                        stall.first(),
                        () -> causes.of(stall));
            }
        }
    }

    Cause of(CollectiveEvent.Failed failed) {
        End end = history.endOf(failed);
        long time = failed.time();
        Cause reason = (switch (failed.why()) {
                    case COMPLETION_ERROR -> tracer.ofFirstFailure(end, time);
                    case CALL_FAILED -> calls.at(end.node(), time);
                    case DEVICE_REMOVAL ->
                        faults.last(end.node(), time, FaultEffect.DEVICE_REMOVAL)
                                .map(faults::causeOf);
                    case PEER_FAILED ->
                        lastFailure(end.peer(), time, other -> other.app() == failed.app() && isOwn(other))
                                .map(tracer::follow);
                    case PEER_LOST ->
                        faults.last(end.peer(), time, FaultEffect.PROCESS_EXIT, FaultEffect.HOST_POWER_LOSS)
                                .map(faults::causeOf);
                })
                .orElse(Cause.UNKNOWN);
        return withRemedy(reason.ledTo(failed.type().name(), () -> describe(failed, reason.root())));
    }

    /** Explains what a machine did at this instant because a job failed there: it counts an error, and ends its queue pairs. */
    Optional<Cause> ofFailureAt(int node, long time) {
        return adaptersOf(node)
                .flatMap(adapter -> history.of(CollectiveEvent.Failed.class, adapter, time, time).stream())
                .filter(failed -> !tracer.isTracing(failed))
                .findFirst()
                .map(tracer::follow);
    }

    boolean isJob(int app) {
        return !startsOf(app).isEmpty();
    }

    /** Explains a job that had not finished when the run ended. All its machines get the same cause. */
    Cause ofUnfinished(int app) {
        return unfinished.computeIfAbsent(
                app,
                unused -> stalls.all().stream()
                        .filter(stall -> stall.first().app() == app
                                && stall.until() == Time.NEVER
                                && stall.reason().isKnown())
                        .findFirst()
                        .map(this::of)
                        .or(() -> ofMissingMachine(app))
                        .or(() -> ofConnecting(app))
                        .map(CollectiveCauses::withRemedy)
                        .orElseGet(() -> Waits.runEnded().remedy("raise duration")));
    }

    private Cause of(CollectiveStalls.Stall stall) {
        return stalls.explain(stall)
                .ledTo(
                        "job-stalled",
                        () -> "step %s of the job '%s' stalled all its %s for %s"
                                .formatted(
                                        stall.first().step(),
                                        nameOf(stall.first().app()),
                                        Words.counted(
                                                startsOf(stall.first().app())
                                                        .get(0)
                                                        .ranks(),
                                                "rank"),
                                        Quantities.span(lengthOf(stall))));
    }

    private Optional<Cause> ofMissingMachine(int app) {
        long end = history.lastTime();
        return machinesOf(app)
                .flatMap(node -> faults
                        .during(
                                node,
                                end,
                                end,
                                FaultEffect.PROCESS_EXIT,
                                FaultEffect.HOST_POWER_LOSS,
                                FaultEffect.PROCESS_PAUSE)
                        .stream())
                .findFirst()
                .map(fault ->
                        faults.causeOf(fault).ledTo("rank-missing", () -> "a job cannot go on without all its ranks"));
    }

    /** Explains a job that has started or failed, and has not connected since. */
    private Optional<Cause> ofConnecting(int app) {
        long connected = history.all(CollectiveEvent.Connected.class)
                .filter(event -> event.app() == app)
                .mapToLong(Event::time)
                .max()
                .orElse(0);
        Optional<CollectiveEvent.Failed> failure = history.all(CollectiveEvent.Failed.class)
                .filter(failed -> failed.app() == app && failed.time() > connected)
                .findFirst();
        if (connected > 0 && failure.isEmpty()) {
            return Optional.empty();
        }
        return machinesOf(app)
                .flatMap(this::adaptersOf)
                .flatMap(adapter -> Stream.<FailureEvent>concat(
                        history.of(AppEvent.CallFailed.class, adapter, connected, Time.NEVER).stream()
                                .filter(call -> call.app() == app),
                        history.of(VerbsEvent.NeighbourTimeout.class, adapter, connected, Time.NEVER).stream()))
                .max(Comparator.comparingLong(Event::time))
                .or(() -> failure)
                .map(tracer::follow)
                .map(cause -> cause.ledTo(
                        "job-connecting", () -> "its ranks had not all connected" + (connected > 0 ? " again" : "")));
    }

    private String describe(CollectiveEvent.Failed failed, Root root) {
        String rank = stalls.rank(failed.rank(), failed.node());
        String other = topology.machineName(isOwn(failed) ? failed.node() : history.peerOf(failed));
        String first = stalls.all().stream()
                .filter(stall -> isOwn(failed)
                        && stall.first().app() == failed.app()
                        && stall.first().step() == failed.step()
                        && stall.first().idleSince() <= failed.time()
                        && stall.reason().root().equals(root))
                .findFirst()
                .map(stall -> "; %s had stalled first, at %s"
                        .formatted(
                                stalls.rank(stall.first().rank(), stall.first().node()),
                                Quantities.at(stall.first().idleSince())))
                .orElse("");
        return "the job '%s' %s %s at %s, when %s%s"
                .formatted(
                        nameOf(failed.app()),
                        failed.aborts() ? "was aborted" : "began to reconnect",
                        failed.step() == 0 ? "before its first step" : "in step " + failed.step(),
                        Quantities.at(failed.time()),
                        switch (failed.why()) {
                            case COMPLETION_ERROR -> "a request of " + rank + " failed";
                            case CALL_FAILED -> "a call of " + rank + " failed";
                            case DEVICE_REMOVAL -> rank + " lost its adapter";
                            case PEER_FAILED ->
                                topology.machineName(failed.node()) + " was told of the failure on " + other;
                            case PEER_LOST -> "its process on " + other + " had gone";
                        },
                        first);
    }

    private static Cause withRemedy(Cause cause) {
        return cause.root().kind().equals("not-connected") ? cause.remedy(Remedy.JOIN_RAILS) : cause;
    }

    private Optional<CollectiveEvent.Failed> lastFailure(
            int node, long until, Predicate<CollectiveEvent.Failed> counts) {
        return adaptersOf(node)
                .flatMap(adapter -> history.last(CollectiveEvent.Failed.class, adapter, until, counts).stream())
                .max(Comparator.comparingLong(Event::time));
    }

    private static boolean isOwn(CollectiveEvent.Failed failed) {
        return failed.why() != CollectiveEvent.Reason.PEER_FAILED && failed.why() != CollectiveEvent.Reason.PEER_LOST;
    }

    private long lengthOf(CollectiveStalls.Stall stall) {
        return Math.min(stall.until(), history.lastTime()) - stall.first().idleSince();
    }

    /** Returns an adapter of each machine of a job. One that never started is known from the machine before it. */
    private Stream<Integer> machinesOf(int app) {
        return startsOf(app).stream()
                .flatMap(init -> Stream.of(init.node(), history.peerOf(init)))
                .distinct();
    }

    private Stream<Integer> adaptersOf(int node) {
        return topology.siblings(node).stream().map(Topology.NodeSpec::id);
    }

    private String nameOf(int app) {
        return startsOf(app).get(0).name();
    }

    private List<CollectiveEvent.Init> startsOf(int app) {
        if (jobs == null) {
            jobs = history.all(CollectiveEvent.Init.class).collect(Collectors.groupingBy(CollectiveEvent::app));
        }
        return jobs.getOrDefault(app, List.of());
    }
}
