package io.rdmasim.formats.run;

import io.rdmasim.api.Time;
import io.rdmasim.formats.Json;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.fabric.Fabric;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Writes events in the Trace Event format, which ui.perfetto.dev opens. A node is shown as a process and a layer as a
 * thread. Faults and connections are spans, and all other events are instants.
 */
public final class PerfettoWriter {
    private final Writer out;
    private final Predicate<Event> wanted;
    private final EventText text;
    private final Spans spans;
    private final Map<String, Integer> layers = new HashMap<>();
    private final Set<List<Integer>> tracks = new HashSet<>();
    private boolean first = true;
    private long last;

    /** Creates a writer that draws the {@code wanted} events, and the spans that begin with them. */
    public PerfettoWriter(Writer out, Fabric fabric, Predicate<Event> wanted) {
        this.out = out;
        this.wanted = wanted;
        text = new EventText(fabric.topology());
        spans = new Spans(fabric, this::draw);
        append("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    }

    /** Takes every event of the run in turn, since one that is not wanted may still end a span or name a node. */
    public void accept(Event event) {
        last = event.time();
        text.learn(event);
        if (wanted.test(event)) {
            String type = event.type().name();
            Map<String, Object> instant = onTrack(event, type.replaceFirst("(?<=^icm)_.*|\\..*", ""), "i", type);
            instant.put("s", "t");
            instant.put("args", text.fields(event));
            put(instant);
        }
        spans.learn(event);
    }

    /** Ends the trace. Spans that are still open end at {@code end}, or at the last event if that is later. */
    public void finish(long end) {
        spans.finish(Math.max(last, end));
        append("\n]}\n");
    }

    private void draw(Spans.Span span) {
        if (wanted.test(span.begin())) {
            Map<String, Object> edge = onTrack(span.begin(), "spans", "b", span.name());
            // The id includes the time, so that overlapping repetitions of a fault stay separate spans.
            edge.put("id2", Map.of("local", span.name() + " at " + span.begin().time()));
            put(edge);
            edge.put("ph", "e");
            edge.put("ts", microseconds(span.end()));
            put(edge);
        }
    }

    private Map<String, Object> onTrack(Event event, String layer, String phase, String name) {
        int process = event.node() + 1;
        // A thread's number must be unique among all processes.
        int thread = process << 8 | layers.computeIfAbsent(layer, unused -> layers.size() + 1);
        if (tracks.add(List.of(process))) {
            put(Map.of(
                    "ph",
                    "M",
                    "name",
                    "process_name",
                    "pid",
                    process,
                    "args",
                    Map.of("name", text.name(event.node()))));
        }
        if (tracks.add(List.of(process, thread))) {
            put(Map.of("ph", "M", "name", "thread_name", "pid", process, "tid", thread, "args", Map.of("name", layer)));
        }
        return new TreeMap<>(Map.of(
                "ph",
                phase,
                "name",
                name,
                "cat",
                layer,
                "pid",
                process,
                "tid",
                thread,
                "ts",
                microseconds(event.time())));
    }

    private void put(Map<String, ?> entry) {
        append((first ? "\n" : ",\n") + Json.line(new TreeMap<>(entry)));
        first = false;
    }

    private void append(String json) {
        try {
            out.write(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static BigDecimal microseconds(long time) {
        return BigDecimal.valueOf(time / Time.NANOSECOND, 3);
    }
}
