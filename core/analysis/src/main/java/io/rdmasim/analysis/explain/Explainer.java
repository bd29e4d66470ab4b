package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FailureEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.ProgramEvent;
import io.rdmasim.sim.event.RcEvent;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.TextEvent;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Topology;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Takes a run's events, and finds its failures and their causes. */
public final class Explainer implements Consumer<Event> {
    /**
     * Identifies one of an app's connections. It names the machine, because the connection may come back on another
     * adapter.
     */
    private record Slot(int machine, long app, long connection) {}

    /** Identifies one interval in which a queue pair was stuck. */
    private record StuckInterval(int node, int qpn, long from) {
        static StuckInterval of(RcEvent.Stuck stuck) {
            return new StuckInterval(stuck.node(), stuck.qpn(), stuck.time() - stuck.waited());
        }
    }

    /** How an event is counted and labelled in an explanation. */
    private record Classification(Symptom symptom, String detail) {}

    private final Topology topology;
    private final List<Event> events = new ArrayList<>();

    public Explainer(Topology topology) {
        this.topology = topology;
    }

    /** Tells whether an explanation needs this event. It needs neither traced events nor lines of text. */
    public static boolean keeps(Event event) {
        return event.type().isNotable() && !(event instanceof TextEvent);
    }

    @Override
    public void accept(Event event) {
        if (keeps(event)) {
            events.add(event);
        }
    }

    /** Explains the failures that {@code nodes} saw. Their causes may lie on any node. */
    public Explanation explain(IntPredicate nodes) {
        History history = new History(topology, events);
        CauseTracer tracer = new CauseTracer(history, topology);
        Set<StuckInterval> givenUp =
                history.all(RcEvent.RetriesSpent.class).map(StuckInterval::of).collect(Collectors.toSet());
        Map<Slot, List<ConnectionEvent.Ended>> down = new LinkedHashMap<>();
        List<Failure> failures = new ArrayList<>();
        for (Event event : events) {
            if (!nodes.test(event.node())) {
                continue;
            }
            // A stall that ends in an error counts as that error.
            boolean superseded = event instanceof RcEvent.Stall stall && givenUp.contains(StuckInterval.of(stall));
            if (event instanceof FailureEvent failure && !superseded) {
                classify(failure)
                        .ifPresent(found -> failures.add(new Failure(
                                found.symptom,
                                found.detail,
                                event.time(),
                                history.name(event),
                                tracer.follow(failure))));
            }
            if (event instanceof ConnectionEvent connection) {
                Slot slot = new Slot(topology.leaderOf(event.node()), connection.app(), connection.connection());
                if (connection instanceof ConnectionEvent.Ended ended) {
                    down.computeIfAbsent(slot, unused -> new ArrayList<>(2)).add(ended);
                } else {
                    down.remove(slot);
                }
            }
        }
        down.values().forEach(endings -> failures.add(unrecovered(history, tracer, endings)));
        return new Explanation(failures);
    }

    /**
     * Explains a connection that stayed down by the cause of its last attempt. If the original loss had another cause,
     * that is named too.
     */
    private Failure unrecovered(History history, CauseTracer tracer, List<ConnectionEvent.Ended> endings) {
        ConnectionEvent.Ended first = endings.get(0);
        ConnectionEvent.Ended last = endings.get(endings.size() - 1);
        Cause cause = tracer.follow(last);
        Root origin = tracer.follow(first).root();
        boolean gaveUp = topology.siblings(last.node()).stream()
                .flatMap(adapter ->
                        history.of(AppEvent.ErrorCounted.class, adapter.id(), last.time(), last.time()).stream())
                .anyMatch(error -> error.app() == last.app());
        long attempts =
                History.only(ConnectionEvent.Failed.class, endings.stream()).count();
        Supplier<String> words = () -> "connection %s of %s stayed down from %s%s; its app %s"
                .formatted(
                        last.connection(),
                        history.name(last),
                        Quantities.at(first.time()),
                        origin.equals(cause.root()) ? "" : ", at first by " + origin.title(),
                        gaveUp
                                ? "gave up after " + Quantities.counted(attempts, "failed attempt")
                                : "had not got it back");
        return new Failure(
                Symptom.UNRECOVERED,
                gaveUp ? "given up" : "",
                last.time(),
                history.name(last),
                cause.ledTo("unrecovered", words));
    }

    /**
     * Classifies a failure. The result is empty for an event that only leads to a failure, and is not counted as one.
     */
    private static Optional<Classification> classify(FailureEvent event) {
        if (event instanceof AppEvent.Failed failed) {
            return counted(Symptom.APP_FAILURE, failed.name());
        }
        if (event instanceof ProgramEvent.Exited exit && !exit.isSuccess()) {
            return counted(Symptom.APP_FAILURE, exit.name());
        }
        if (event instanceof AppEvent.Corrupt) {
            return counted(Symptom.CORRUPTION, "");
        }
        if (event instanceof ConnectionEvent.Lost lost) {
            return counted(Symptom.LOST, lost.why().name());
        }
        if (event instanceof VerbsEvent.CompletionError error) {
            return counted(Symptom.COMPLETION_ERROR, error.status().name());
        }
        if (event instanceof VerbsEvent.CqOverrun) {
            return counted(Symptom.COMPLETION_ERROR, "");
        }
        if (event instanceof VerbsEvent.NeighbourTimeout) {
            return counted(Symptom.FAILED_CALL, "ETIMEDOUT");
        }
        if (event instanceof RcEvent.Stall) {
            return counted(Symptom.STALL, "");
        }
        if (event instanceof ConnectionEvent.Failed failed) {
            return counted(Symptom.FAILED_ATTEMPT, failed.why().name());
        }
        if (event instanceof RdmaCmEvent.IdError error) {
            return counted(Symptom.CM_ERROR, error.event().name());
        }
        if (event instanceof IbCmEvent.Timeout timeout) {
            return counted(Symptom.CM_TIMEOUT, timeout.state().name());
        }
        if (event instanceof IbCmEvent.RejSent reject) {
            return counted(Symptom.REJECT, "REJ " + reject.reason());
        }
        return Optional.empty();
    }

    private static Optional<Classification> counted(Symptom symptom, String detail) {
        return Optional.of(new Classification(symptom, detail));
    }
}
