package io.rdmasim.formats.run;

import io.rdmasim.api.Time;
import io.rdmasim.formats.Json;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Writes events in the Trace Event format, which ui.perfetto.dev opens. A node is a process and a layer a thread. Faults
 * and connections are spans, and all else instants.
 */
public final class PerfettoWriter implements Closeable {
    private final Writer out;
    private final EventText text;
    private final Map<String, Integer> layers = new HashMap<>();
    private final Set<List<Integer>> tracks = new HashSet<>();

    /** What would end each span that has begun. */
    private final Map<String, Map<String, Object>> open = new LinkedHashMap<>();

    private boolean first = true;
    private long last;

    public PerfettoWriter(Writer out, Topology topology) throws IOException {
        this.out = out;
        text = new EventText(topology);
        out.write("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    }

    public void write(Occurrence event) throws IOException {
        last = event.time();
        String type = event.type().name();
        Map<String, Object> instant = onTrack(event, type.replaceFirst("(?<=^icm)_.*|\\..*", ""), "i", type);
        instant.put("s", "t");
        instant.put("args", text.fields(event));
        put(instant);
        if (type.startsWith("fault.")) {
            span(event, "fault %s (%s)".formatted(event.get("fault"), event.label("do")), event.is("fault.begin"));
        } else if (type.startsWith("connection.")) {
            span(
                    event,
                    "app %s connection %s".formatted(event.get("app"), event.get("connection")),
                    event.is("connection.established"));
        }
    }

    @Override
    public void close() throws IOException {
        try (out) {
            for (Map<String, Object> end : open.values()) {
                end.put("ts", microseconds(last));
                put(end);
            }
            out.write("\n]}\n");
        }
    }

    private void span(Occurrence event, String name, boolean begins) throws IOException {
        String id = text.name(event.node()) + " " + name;
        if (begins != open.containsKey(id)) {
            Map<String, Object> edge = onTrack(event, "spans", begins ? "b" : "e", name);
            edge.put("id2", Map.of("local", id));
            put(edge);
            edge.put("ph", "e");
            open.compute(id, (unused, old) -> begins ? edge : null);
        }
    }

    private Map<String, Object> onTrack(Occurrence event, String layer, String phase, String name) throws IOException {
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

    private void put(Map<String, ?> entry) throws IOException {
        out.write((first ? "\n" : ",\n") + Json.line(new TreeMap<>(entry)));
        first = false;
    }

    private static BigDecimal microseconds(long time) {
        return BigDecimal.valueOf(time / Time.NANOSECOND, 3);
    }
}
