package io.rdmasim.formats.topology;

import io.rdmasim.formats.Csv;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.Cable;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.scenario.Units;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** Writes a topology for Graphviz and for spreadsheets, with all that is needed to read the same one back. */
public final class CableListWriter {
    private static final List<String> SIDES = List.of("Start", "End");

    private CableListWriter() {}

    /** Writes a graph. Ports are labels, because Graphviz warns of a port that a node's shape does not have. */
    public static String dot(TopologyFile file) {
        Topology topology = file.topology();
        StringBuilder text = new StringBuilder("graph fabric {\n  edge [fontsize=8];\n");
        for (NodeSpec node : topology.nodes()) {
            Map<Field, String> fields = fieldsOf(topology, node);
            Map<String, String> attributes = new LinkedHashMap<>();
            attributes.put("function", fields.getOrDefault(Field.TYPE, ""));
            Field.OF_NODE.stream()
                    .filter(field -> field != Field.NODE_INDEX)
                    .forEach(field -> attributes.put(field.attribute(), fields.getOrDefault(field, "")));
            text.append("  %s [shape=%s, %s];\n"
                    .formatted(quoted(node.name()), node.isSwitch() ? "box" : "ellipse", listed(attributes)));
        }
        for (Cable cable : topology.cables()) {
            Map<String, String> attributes = new LinkedHashMap<>();
            addEnd(attributes, "tail", fieldsOf(topology, cable.a()));
            addEnd(attributes, "head", fieldsOf(topology, cable.b()));
            attributes.put("tooltip", rateOf(file, cable));
            attributes.put("speed", rateOf(file, cable));
            attributes.put("latency", latencyOf(cable));
            text.append("  %s -- %s [%s];\n"
                    .formatted(
                            quoted(topology.node(cable.a().node()).name()),
                            quoted(topology.node(cable.b().node()).name()),
                            listed(attributes)));
        }
        return text.append("}\n").toString();
    }

    /** Writes a row for each cable, and one for each node that has none. The first columns are those of an NDT file. */
    public static void csv(TopologyFile file, Writer out) throws IOException {
        Topology topology = file.topology();
        Csv.writeRow(out, row((side, field) -> SIDES.get(side) + field.column(), "Speed", "Latency"));
        for (Cable cable : topology.cables()) {
            List<Map<Field, String>> ends = List.of(fieldsOf(topology, cable.a()), fieldsOf(topology, cable.b()));
            Csv.writeRow(
                    out,
                    row(
                            (side, field) -> ends.get(side).getOrDefault(field, ""),
                            rateOf(file, cable),
                            latencyOf(cable)));
        }
        for (NodeSpec node : topology.nodes()) {
            if (topology.cabledPorts(node.id()).isEmpty()) {
                Map<Field, String> fields = fieldsOf(topology, node);
                Csv.writeRow(out, row((side, field) -> side == 0 ? fields.getOrDefault(field, "") : "", "", ""));
            }
        }
    }

    private static List<String> row(BiFunction<Integer, Field, String> cell, String rate, String latency) {
        List<String> cells = new ArrayList<>(List.of(
                cell.apply(0, Field.DEVICE),
                cell.apply(0, Field.PORT),
                cell.apply(1, Field.DEVICE),
                cell.apply(1, Field.PORT),
                rate,
                latency));
        for (Field field : EnumSet.complementOf(EnumSet.of(Field.DEVICE, Field.PORT))) {
            cells.add(cell.apply(0, field));
            cells.add(cell.apply(1, field));
        }
        return cells;
    }

    private static Map<Field, String> fieldsOf(Topology topology, NodeSpec node) {
        Map<Field, String> fields = new EnumMap<>(Field.class);
        fields.put(Field.DEVICE, node.name());
        fields.put(Field.TYPE, node.isSwitch() ? "switch" : "host");
        fields.put(Field.NODE_DESCRIPTION, node.description());
        fields.put(Field.NODE_GUID, "0x%016x".formatted(node.guid()));
        fields.put(Field.NODE_PORTS, String.valueOf(node.portCount()));
        fields.put(Field.NODE_LID, Objects.toString(topology.lids().get(new PortRef(node.id(), 0)), ""));
        fields.put(Field.NODE_INDEX, String.valueOf(node.id()));
        return fields;
    }

    private static Map<Field, String> fieldsOf(Topology topology, PortRef port) {
        NodeSpec node = topology.node(port.node());
        Map<Field, String> fields = fieldsOf(topology, node);
        fields.put(Field.PORT, topology.portName(port));
        if (topology.portNames().containsKey(port)) {
            fields.put(Field.PORT_INDEX, String.valueOf(port.port()));
        }
        if (!node.isSwitch() && topology.portGuid(port) != node.guid() + port.port()) {
            fields.put(Field.PORT_GUID, "0x%016x".formatted(topology.portGuid(port)));
        }
        fields.put(Field.PORT_LID, Objects.toString(topology.lids().get(port), ""));
        return fields;
    }

    private static void addEnd(Map<String, String> attributes, String side, Map<Field, String> fields) {
        attributes.put(side + "label", fields.getOrDefault(Field.PORT, ""));
        Field.OF_PORT.forEach(field -> attributes.put(side + "_" + field.attribute(), fields.getOrDefault(field, "")));
    }

    private static String rateOf(TopologyFile file, Cable cable) {
        return cable.rate() == null ? "" : file.spell(cable.rate());
    }

    private static String latencyOf(Cable cable) {
        return cable.latency() == 0 ? "" : Units.formatTime(cable.latency());
    }

    /** Lists the attributes that have a value. */
    private static String listed(Map<String, String> attributes) {
        return attributes.entrySet().stream()
                .filter(entry -> !entry.getValue().isEmpty())
                .map(entry -> entry.getKey() + "="
                        + (entry.getValue().matches("\\d+") ? entry.getValue() : quoted(entry.getValue())))
                .collect(Collectors.joining(", "));
    }

    private static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
