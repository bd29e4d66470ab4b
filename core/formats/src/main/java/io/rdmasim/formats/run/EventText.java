package io.rdmasim.formats.run;

import io.rdmasim.analysis.explain.LidBook;
import io.rdmasim.api.Time;
import io.rdmasim.formats.Printable;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Address;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/** The forms in which an event is printed. To name the owner of a LID it must have been told of the events before. */
public final class EventText {
    private final Topology topology;
    private final LidBook lids = new LidBook();

    public EventText(Topology topology) {
        this.topology = topology;
    }

    public static String seconds(long time) {
        return BigDecimal.valueOf(time / Time.NANOSECOND, 9).toPlainString();
    }

    /** Takes every event of the run in turn, also those that are not printed. */
    public void learn(Occurrence event) {
        lids.add(event);
    }

    public String name(int node) {
        return node < topology.nodes().size() ? topology.node(node).name() : "nobody";
    }

    /** A field that stands for a node gives its name. If the record has a LID there, that follows as {@code NAME_lid}. */
    public Map<String, Object> fields(Occurrence event) {
        Map<String, Object> shown = new LinkedHashMap<>();
        event.fields(this::name).forEach((field, value) -> {
            if (value instanceof Long address && isAddress(event.type(), field)) {
                shown.put(field, nameAt(address, event));
                if (address != Address.NONE) {
                    shown.put(field + "_lid", address);
                }
            } else {
                shown.put(field, value);
            }
        });
        return shown;
    }

    public String plain(Occurrence event) {
        return line(
                seconds(event.time()) + " " + name(event.node()) + " "
                        + event.type().name(),
                event);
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
                + BigDecimal.valueOf(event.time() / Time.MICROSECOND, 6).toPlainString() + ": " + traceLine(event);
    }

    /** As the kernel prints a tracepoint or a line of its log, after its time. */
    public String traceLine(Occurrence event) {
        return event.is(Occurrence.KERNEL_LOG)
                ? Printable.of(event.text())
                : line(event.type().name() + ":", event);
    }

    private String line(String start, Occurrence event) {
        StringJoiner line = new StringJoiner(" ").add(start);
        fields(event).forEach((name, value) -> line.add(name + "=" + value));
        return event.text().isEmpty() ? line.toString() : Printable.of(line.toString());
    }

    /** No node's name has a colon, so the stand-in for an unassigned LID cannot be mistaken for one. */
    private String nameAt(long lid, Occurrence event) {
        if (lid == Address.NONE) {
            return "unknown";
        }
        // A connection's peer is the node that it was made to, even if its LID has gone to another since.
        int owner = event.get("since") > 0 ? lids.ownerAt(lid, event.get("since")) : -1;
        if (owner < 0) {
            owner = lids.ownerAt(lid, event.time());
        }
        return owner < 0 ? "lid:" + lid : name(owner);
    }

    private static boolean isAddress(EventType type, String field) {
        int index = type.indexOf(field);
        return index >= 0 && type.fields().get(index).unit() == EventType.Unit.ADDRESS;
    }
}
