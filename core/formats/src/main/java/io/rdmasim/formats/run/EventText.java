package io.rdmasim.formats.run;

import io.rdmasim.api.Time;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/** The forms in which an event is printed. */
public record EventText(Topology topology) {
    public static String seconds(long time) {
        return BigDecimal.valueOf(time / Time.NANOSECOND, 9).toPlainString();
    }

    public String name(int node) {
        return node < topology.nodes().size() ? topology.node(node).name() : "nobody";
    }

    public Map<String, Object> fields(Occurrence event) {
        return event.fields(this::name);
    }

    public String plain(Occurrence event) {
        StringJoiner line = new StringJoiner(" ")
                .add(seconds(event.time()))
                .add(name(event.node()))
                .add(event.type().name());
        fields(event).forEach((name, value) -> line.add(name + "=" + value));
        return line.toString();
    }

    public Map<String, Object> json(Occurrence event) {
        Map<String, Object> line = new LinkedHashMap<>();
        line.put("time_ns", event.time() / Time.NANOSECOND);
        line.put("node", name(event.node()));
        line.put("type", event.type().name());
        line.putAll(fields(event));
        return line;
    }

    public String kernel(Occurrence event, boolean withNode) {
        return (withNode ? name(event.node()) + " " : "")
                + BigDecimal.valueOf(event.time() / Time.MICROSECOND, 6).toPlainString() + ": "
                + event.traceLine(this::name);
    }
}
