package io.rdmasim.formats.run;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.fabric.Fabric;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Pairs the event that begins a fault or a connection with whatever ends it. */
final class Spans {
    /** An interval from the event {@code begin} to the time {@code end}. */
    record Span(String name, Event begin, long end) {}

    private record FaultInterval(FaultEvent.Begin begin, long end) {}

    /** One fault, or one app, on one node. */
    private record Owner(int node, long index) {}

    private final Consumer<Span> consumer;
    private final PulledCables cables;

    /** The repetitions of a fault may overlap. They are equally long, so they end in the order in which they began. */
    private final Map<Owner, Deque<FaultEvent.Begin>> faults = new LinkedHashMap<>();

    /**
     * The faults that have ended. They are held back, because only later events show whether a {@code port-up} ended
     * one sooner.
     */
    private final List<FaultInterval> endedFaults = new ArrayList<>();

    private final Map<Owner, Map<Integer, ConnectionEvent>> connections = new LinkedHashMap<>();

    Spans(Fabric fabric, Consumer<Span> consumer) {
        this.consumer = consumer;
        cables = new PulledCables(fabric);
    }

    /** Takes every event of the run in turn. */
    void learn(Event event) {
        cables.learn(event);
        if (event instanceof FaultEvent.Begin begin && !begin.effect().isInstantaneous()) {
            faultsOf(begin).add(begin);
        } else if (event instanceof FaultEvent.End end && !faultsOf(end).isEmpty()) {
            endedFaults.add(new FaultInterval(faultsOf(end).remove(), end.time()));
        } else if (event instanceof ConnectionEvent change) {
            endConnection(change);
            if (change instanceof ConnectionEvent.Established) {
                connectionsOf(change.node(), change.app()).put(change.connection(), change);
            }
        } else if (event instanceof AppEvent.Exit exit) {
            // A process that exits reports no loss of its connections.
            endAll(connectionsOf(exit.node(), exit.app()), exit.time());
        }
    }

    /** Ends the spans that are still open. */
    void finish(long end) {
        connections.values().forEach(open -> endAll(open, end));
        faults.values().forEach(open -> open.forEach(begin -> endedFaults.add(new FaultInterval(begin, Time.NEVER))));
        for (FaultInterval span : endedFaults) {
            consumer.accept(faultSpan(span.begin, Math.min(Math.min(span.end, end), cables.putBack(span.begin, end))));
        }
    }

    private void endConnection(ConnectionEvent event) {
        ConnectionEvent begin = connectionsOf(event.node(), event.app()).remove(event.connection());
        if (begin != null) {
            consumer.accept(connectionSpan(begin, event.time()));
        }
    }

    private void endAll(Map<Integer, ConnectionEvent> open, long time) {
        open.values().forEach(begin -> consumer.accept(connectionSpan(begin, time)));
        open.clear();
    }

    private Deque<FaultEvent.Begin> faultsOf(FaultEvent event) {
        return faults.computeIfAbsent(new Owner(event.node(), event.fault()), unused -> new ArrayDeque<>());
    }

    private Map<Integer, ConnectionEvent> connectionsOf(int node, int app) {
        return connections.computeIfAbsent(new Owner(node, app), unused -> new LinkedHashMap<>());
    }

    private static Span faultSpan(FaultEvent begin, long end) {
        return new Span("fault %s (%s)".formatted(begin.fault(), begin.action()), begin, end);
    }

    private static Span connectionSpan(ConnectionEvent begin, long end) {
        return new Span("app %s connection %s".formatted(begin.app(), begin.connection()), begin, end);
    }
}
