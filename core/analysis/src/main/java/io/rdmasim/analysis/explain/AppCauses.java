package io.rdmasim.analysis.explain;

import io.rdmasim.api.Time;
import io.rdmasim.api.WantedConnection;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FailureEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.ProgramEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Topology;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What led up to the failure of an app or the exit of a program, and which exit ended a connection. */
final class AppCauses {
    /** No event says why an app failed, so only a failure on its host within this time before is taken as the cause. */
    private static final long REACTION = Time.SECOND;

    private final History history;
    private final Topology topology;
    private final NodeFaults faults;

    AppCauses(History history, Topology topology, NodeFaults faults) {
        this.history = history;
        this.topology = topology;
        this.faults = faults;
    }

    /**
     * The failures that were reported to the processes of a machine just before one of them ended, the latest first.
     * {@code since} is when that process started.
     */
    Stream<FailureEvent> seenBefore(Event end, long since) {
        long from = Math.max(since, end.time() - REACTION);
        return adapters(end.node())
                .flatMap(node -> Stream.<List<? extends FailureEvent>>of(
                        history.of(VerbsEvent.CompletionError.class, node, from, end.time()),
                        history.of(VerbsEvent.CqOverrun.class, node, from, end.time()),
                        history.of(ConnectionEvent.Lost.class, node, from, end.time()),
                        history.of(ConnectionEvent.Failed.class, node, from, end.time()),
                        history.of(RdmaCmEvent.IdError.class, node, from, end.time()),
                        history.of(VerbsEvent.NeighbourTimeout.class, node, from, end.time()),
                        history.of(VerbsEvent.CallRefused.class, node, from, end.time()),
                        history.of(AppEvent.CallFailed.class, node, from, end.time()),
                        history.rejectsTo(node, from, end.time()),
                        history.of(IbCmEvent.Timeout.class, node, from, end.time())))
                .<FailureEvent>flatMap(List::stream)
                .filter(seen -> !(seen instanceof ConnectionEvent.Ended ended) || isSeenBy(ended, end))
                .sorted(Comparator.comparingLong(FailureEvent::time).reversed());
    }

    /** Returns the latest end of one of an app's connections, if that was just now or the connection is still down. */
    Optional<ConnectionEvent.Ended> lastEnding(AppEvent.ErrorCounted error) {
        long time = error.time();
        Predicate<ConnectionEvent.Ended> counts =
                ended -> ended.app() == error.app() && (ended.time() >= time - REACTION || isStillDown(ended, time));
        return adapters(error.node())
                .flatMap(node -> Stream.<Optional<? extends ConnectionEvent.Ended>>of(
                        history.last(ConnectionEvent.Lost.class, node, time, counts::test),
                        history.last(ConnectionEvent.Failed.class, node, time, counts::test)))
                .<ConnectionEvent.Ended>flatMap(Optional::stream)
                .max(Comparator.comparingLong(Event::time));
    }

    private boolean isStillDown(ConnectionEvent.Ended ended, long time) {
        return history.of(ConnectionEvent.Established.class, ended.node(), ended.time(), time).stream()
                .noneMatch(up -> up.app() == ended.app() && up.connection() == ended.connection());
    }

    /** Returns the removal of an adapter just before a process ended. The calls that it made fail leave no event. */
    Optional<Cause> ofFault(Event end) {
        return adapters(end.node())
                .flatMap(node ->
                        faults.during(node, end.time() - REACTION, end.time(), FaultEffect.DEVICE_REMOVAL).stream())
                .findFirst()
                .map(faults::causeOf);
    }

    /** The root for an app to which nothing had happened. */
    static Cause ofItsOwn(String app) {
        return Cause.root(
                "app-failed",
                app + " failed by itself",
                () -> "of something in the app: the record shows no failure on its host in the second before");
    }

    /** The last program to fail on a node's machine between two times. */
    Optional<ProgramEvent.Exited> failedProgram(int node, long from, long until) {
        return adapters(node)
                .flatMap(adapter -> history.of(ProgramEvent.Exited.class, adapter, from, until).stream())
                .filter(exit -> !exit.isSuccess())
                .max(Comparator.comparingLong(Event::time));
    }

    /** The connections that end with a process are the result of its exit, and another app's are not its concern. */
    private static boolean isSeenBy(ConnectionEvent.Ended ended, Event end) {
        return ended.why() != WantedConnection.Ending.PROCESS_EXIT
                && !(end instanceof ProgramEvent.Exited exit && exit.app() != ended.app());
    }

    private Stream<Integer> adapters(int node) {
        return node < 0 ? Stream.empty() : topology.siblings(node).stream().map(Topology.NodeSpec::id);
    }
}
