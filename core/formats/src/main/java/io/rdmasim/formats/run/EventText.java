package io.rdmasim.formats.run;

import io.rdmasim.analysis.explain.LidOwners;
import io.rdmasim.api.Time;
import io.rdmasim.formats.Printable;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.DriverEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Field;
import io.rdmasim.sim.event.SideEvent;
import io.rdmasim.sim.fabric.Topology;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/** Prints events. To name the node that has a LID, it must have been given all earlier events by {@link #learn}. */
public final class EventText {
    private final Topology topology;
    private final LidOwners lids = new LidOwners();

    public EventText(Topology topology) {
        this.topology = topology;
    }

    public static String seconds(long time) {
        return BigDecimal.valueOf(time / Time.NANOSECOND, 9).toPlainString();
    }

    /** Takes every event of the run in turn, also those that are not printed. */
    public void learn(Event event) {
        lids.add(event);
    }

    public String name(int node) {
        return node < topology.nodes().size() ? topology.node(node).name() : "nobody";
    }

    /**
     * Returns an event's fields. A field that stands for a node holds the node's name. If the event recorded a LID
     * there, the LID follows as {@code NAME_lid}.
     */
    public Map<String, Object> fields(Event event) {
        Map<String, Object> shown = new LinkedHashMap<>();
        for (Field field : event.type().fields()) {
            if (field.isListed()) {
                show(field, event, shown);
            }
        }
        return shown;
    }

    public String plain(Event event) {
        return line(
                seconds(event.time()) + " " + name(event.node()) + " "
                        + event.type().name(),
                event);
    }

    public Map<String, Object> json(Event event) {
        Map<String, Object> line = new LinkedHashMap<>();
        line.put("time_ns", event.time() / Time.NANOSECOND);
        line.put("node", name(event.node()));
        line.put("type", event.type().name());
        line.putAll(fields(event));
        return line;
    }

    /** Returns the {@link #traceLine} with the time in front, and optionally the node's name before that. */
    public String kernel(Event event, boolean withNode) {
        return (withNode ? name(event.node()) + " " : "")
                + BigDecimal.valueOf(event.time() / Time.MICROSECOND, 6).toPlainString() + ": " + traceLine(event);
    }

    /** Formats an event as the kernel prints a tracepoint or a line of its log, without the time. */
    public String traceLine(Event event) {
        return event instanceof DriverEvent.LogLine line
                ? Printable.of(line.text())
                : line(event.type().name() + ":", event);
    }

    private String line(String start, Event event) {
        StringJoiner line = new StringJoiner(" ").add(start);
        fields(event).forEach((name, value) -> line.add(name + "=" + value));
        return event.type().fields().stream().anyMatch(Field::isString)
                ? Printable.of(line.toString())
                : line.toString();
    }

    /**
     * Returns the name of the node that has a LID. The stand-in for an unassigned LID has a colon, which no node's name
     * has.
     */
    private String nameAt(long lid, Event event) {
        if (lid == Address.NONE) {
            return "unknown";
        }
        // A connection's peer is the node that it was made to, even if its LID has gone to another since.
        int owner = event instanceof SideEvent sided && sided.side().since() > 0
                ? lids.ownerAt(lid, sided.side().since())
                : -1;
        if (owner < 0) {
            owner = lids.ownerAt(lid, event.time());
        }
        return owner < 0 ? "lid:" + lid : name(owner);
    }

    private void show(Field field, Event event, Map<String, Object> shown) {
        String name = field.printedName();
        switch (field.unit()) {
            case NUMBER, UNSIGNED, CODE -> shown.put(name, field.number(event));
            case TIME -> shown.put(name, field.number(event) / Time.NANOSECOND);
            case ADDRESS -> showAddress(name, field.number(event), event, shown);
            case LABEL -> shown.put(name, field.text(event));
            case TEXT -> {
                if (!field.text(event).isEmpty()) {
                    shown.put(name, field.text(event));
                }
            }
        }
    }

    private void showAddress(String name, long address, Event event, Map<String, Object> shown) {
        if (Address.isNode(address)) {
            shown.put(name, name(Address.node(address)));
        } else if (Address.isUnowned(address)) {
            shown.put(name, Address.text(address));
        } else {
            shown.put(name, nameAt(address, event));
            if (address != Address.NONE) {
                shown.put(name + "_lid", address);
            }
        }
    }
}
