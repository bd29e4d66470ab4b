package io.rdmasim.analysis;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.PortState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The overview of a run that the page and the report draw. It is gathered from the run's events as they come. */
public final class RunOverview implements Consumer<Event> {
    private static final int BINS = 200;

    /** Spans beyond this many are left out, and the overview says so. */
    private static final int MAX_SPANS = 200_000;

    private static final int MAX_MARKS = 500;

    /**
     * An interval in which a port was not active, or in which a fault acted on a node. {@code port} is 0 for a fault.
     */
    private static final class Span {
        final int node;
        final long port;
        final long from;
        final String what;
        long until = Time.NEVER;

        Span(int node, long port, long from, String what) {
            this.node = node;
            this.port = port;
            this.from = from;
            this.what = what;
        }
    }

    private record Slot(int machine, long app, long connection) {}

    private record FaultMark(long fault, long time, String action) {}

    private record SpanKey(int node, long port, long fault) {}

    private final long bin;
    private final Map<String, long[]> rejects = new TreeMap<>();
    private final Map<String, long[]> drops = new TreeMap<>();
    private final long[] established = new long[BINS];
    private final long[] lost = new long[BINS];
    private final long[] failed = new long[BINS];
    private final long[] recovered = new long[BINS];
    private final double[] recoverySum = new double[BINS];
    private final double[] recoveryMost = new double[BINS];
    private final Topology topology;
    private final long[] troubles;
    private final Map<Slot, Long> lostAt = new HashMap<>();
    private final Map<FaultMark, Integer> marks = new LinkedHashMap<>();
    private final List<Span> spans = new ArrayList<>();
    private final Map<SpanKey, Span> open = new HashMap<>();

    public RunOverview(Scenario scenario) {
        bin = (scenario.duration() + BINS - 1) / BINS;
        topology = scenario.topology();
        troubles = new long[topology.nodes().size()];
    }

    /** Returns the nodes and cables as columns of JSON. A cable is four numbers: a node and a port for each end. */
    public static Map<String, Object> fabric(Topology topology) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("names", topology.nodes().stream().map(NodeSpec::name).toList());
        json.put("switches", topology.switches().stream().map(NodeSpec::id).toList());
        json.put(
                "cables",
                topology.cables().stream()
                        .flatMap(cable -> Stream.of(
                                cable.a().node(),
                                cable.a().port(),
                                cable.b().node(),
                                cable.b().port()))
                        .toList());
        return json;
    }

    @Override
    public void accept(Event event) {
        int at = (int) Math.min(BINS - 1, event.time() / bin);
        if (event instanceof PacketEvent.Dropped drop) {
            count(drops, drop.reason().toString(), at);
            troubles[event.node()]++;
        } else if (event instanceof ConnectionEvent.Established connection) {
            established(connection, at);
        } else if (event instanceof ConnectionEvent.Lost connection) {
            lost[at]++;
            troubles[event.node()]++;
            lostAt.put(slotOf(connection), event.time());
        } else if (event instanceof ConnectionEvent.Failed) {
            failed[at]++;
            troubles[event.node()]++;
        } else if (event instanceof IbCmEvent.RejSent reject) {
            count(rejects, reject.reason() + " " + CmRej.describe(reject.reason()), at);
        } else if (event instanceof FabricEvent.PortStateChanged port) {
            span(
                    new SpanKey(event.node(), port.port(), -1),
                    event,
                    port.state() != PortState.ACTIVE,
                    port.state().name());
        } else if (event instanceof FaultEvent.Begin begin) {
            fault(begin, true);
        } else if (event instanceof FaultEvent.End end) {
            fault(end, false);
        }
    }

    /**
     * Returns the overview as JSON, with times in seconds and counts per second. Every event before {@code reached}
     * must have been passed to {@link #accept}.
     */
    public Map<String, Object> json(long reached) {
        int bins = (int) Math.min(BINS, (reached + bin - 1) / bin);
        long[] up = IntStream.range(0, bins)
                .mapToLong(at -> established[at] - lost[at])
                .toArray();
        Arrays.parallelPrefix(up, Long::sum);
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("reached_s", Time.toSeconds(reached));
        json.put(
                "times",
                IntStream.rangeClosed(1, bins)
                        .mapToDouble(end -> Time.toSeconds(Math.min(reached, end * bin)))
                        .toArray());
        json.put("connections", Map.of("up", up));
        json.put("attempts", rates(new TreeMap<>(Map.of("established", established, "failed", failed)), bins));
        json.put("rejects", rates(rejects, bins));
        json.put("drops", rates(drops, bins));
        json.put(
                "recovery",
                new TreeMap<>(Map.of(
                        "longest",
                        recoveries(bins, at -> recoveryMost[at]),
                        "mean",
                        recoveries(bins, at -> recoverySum[at] / recovered[at]))));
        json.put(
                "faults",
                marks.entrySet().stream()
                        .map(mark -> List.of(
                                mark.getKey().fault,
                                mark.getKey().action,
                                Time.toSeconds(mark.getKey().time),
                                mark.getValue()))
                        .toList());
        json.put(
                "spans",
                spans.stream()
                        .map(span -> List.of(
                                span.node,
                                span.port,
                                span.what,
                                Time.toSeconds(span.from),
                                span.until == Time.NEVER ? -1 : Time.toSeconds(span.until)))
                        .toList());
        json.put("abridged", spans.size() == MAX_SPANS || marks.size() == MAX_MARKS);
        json.put("troubles", troubles.clone());
        return json;
    }

    private void established(ConnectionEvent event, int at) {
        established[at]++;
        Long since = lostAt.remove(slotOf(event));
        if (since != null) {
            double took = Time.toSeconds(event.time() - since);
            recovered[at]++;
            recoverySum[at] += took;
            recoveryMost[at] = Math.max(recoveryMost[at], took);
        }
    }

    private void fault(FaultEvent event, boolean begins) {
        FaultMark mark = new FaultMark(event.fault(), event.time(), event.action());
        if (begins && (marks.size() < MAX_MARKS || marks.containsKey(mark))) {
            marks.merge(mark, 1, Integer::sum);
        }
        // A fault that pulls cables needs no span, because its ports have their own.
        if (!event.effect().isInstantaneous() && event.effect() != FaultEffect.CABLE_PULL) {
            span(new SpanKey(event.node(), 0, mark.fault), event, begins, mark.action);
        }
    }

    private void span(SpanKey key, Event event, boolean begins, String what) {
        Span ended = open.remove(key);
        if (ended != null) {
            ended.until = event.time();
        }
        if (begins && spans.size() < MAX_SPANS) {
            Span span = new Span(key.node, key.port, event.time(), what);
            spans.add(span);
            open.put(key, span);
        }
    }

    private Map<String, double[]> rates(Map<String, long[]> counts, int bins) {
        Map<String, double[]> rates = new TreeMap<>();
        counts.forEach((name, values) -> rates.put(
                name,
                Arrays.stream(values, 0, bins)
                        .mapToDouble(count -> count / Time.toSeconds(bin))
                        .toArray()));
        return rates;
    }

    /** Returns a value for each time bin, or null for a bin in which no connection recovered. */
    private List<@Nullable Double> recoveries(int bins, IntToDoubleFunction value) {
        List<@Nullable Double> values = new ArrayList<>();
        for (int at = 0; at < bins; at++) {
            values.add(recovered[at] == 0 ? null : value.applyAsDouble(at));
        }
        return values;
    }

    private static void count(Map<String, long[]> series, String name, int at) {
        series.computeIfAbsent(name, unused -> new long[BINS])[at]++;
    }

    private Slot slotOf(ConnectionEvent event) {
        return new Slot(topology.leaderOf(event.node()), event.app(), event.connection());
    }
}
