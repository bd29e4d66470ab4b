package io.rdmasim.formats.run;

import io.rdmasim.api.Time;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Pairs the event that begins a fault or a connection with whatever ends it. */
final class Spans {
    /** From the event {@code begin} to a time. */
    record Span(String name, Occurrence begin, long end) {}

    /** One fault, or one app, on one node. */
    private record Owner(int node, long index) {}

    private final Consumer<Span> taker;
    private final PulledCables cables;

    /** The repetitions of a fault may overlap. They are equally long, so they end in the order in which they began. */
    private final Map<Owner, Deque<Occurrence>> faults = new LinkedHashMap<>();

    /** Whether a {@code port-up} ended one of these sooner shows only later. */
    private final List<Span> endedFaults = new ArrayList<>();

    private final Map<Owner, Map<Long, Occurrence>> connections = new LinkedHashMap<>();

    Spans(Fabric fabric, Consumer<Span> taker) {
        this.taker = taker;
        cables = new PulledCables(fabric);
    }

    /** Takes every event of the run in turn. */
    void learn(Occurrence event) {
        cables.learn(event);
        switch (event.type().name()) {
            case "fault.begin" -> {
                if (lasts(event)) {
                    faultsOf(event).add(event);
                }
            }
            case "fault.end" -> {
                if (!faultsOf(event).isEmpty()) {
                    endedFaults.add(faultSpan(faultsOf(event).remove(), event.time()));
                }
            }
            case "connection.established" -> {
                endConnection(event);
                connectionsOf(event).put(event.get("connection"), event);
            }
            case "connection.lost", "connection.failed" -> endConnection(event);
            // A process that exits reports no loss of its connections.
            case "app.exit" -> endAll(connectionsOf(event), event.time());
            default -> {}
        }
    }

    /** Ends what still goes on. */
    void finish(long end) {
        connections.values().forEach(open -> endAll(open, end));
        faults.values().forEach(open -> open.forEach(begin -> endedFaults.add(faultSpan(begin, Time.NEVER))));
        for (Span span : endedFaults) {
            taker.accept(faultSpan(span.begin, Math.min(Math.min(span.end, end), cables.putBack(span.begin, end))));
        }
    }

    /** The other faults are over in an instant. */
    private static boolean lasts(Occurrence begin) {
        return !begin.label("do").matches("port-up|addr-change");
    }

    private void endConnection(Occurrence event) {
        Occurrence begin = connectionsOf(event).remove(event.get("connection"));
        if (begin != null) {
            taker.accept(connectionSpan(begin, event.time()));
        }
    }

    private void endAll(Map<Long, Occurrence> open, long time) {
        open.values().forEach(begin -> taker.accept(connectionSpan(begin, time)));
        open.clear();
    }

    private Deque<Occurrence> faultsOf(Occurrence event) {
        return faults.computeIfAbsent(new Owner(event.node(), event.get("fault")), unused -> new ArrayDeque<>());
    }

    private Map<Long, Occurrence> connectionsOf(Occurrence event) {
        return connections.computeIfAbsent(new Owner(event.node(), event.get("app")), unused -> new LinkedHashMap<>());
    }

    private static Span faultSpan(Occurrence begin, long end) {
        return new Span("fault %s (%s)".formatted(begin.get("fault"), begin.label("do")), begin, end);
    }

    private static Span connectionSpan(Occurrence begin, long end) {
        return new Span("app %s connection %s".formatted(begin.get("app"), begin.get("connection")), begin, end);
    }
}
