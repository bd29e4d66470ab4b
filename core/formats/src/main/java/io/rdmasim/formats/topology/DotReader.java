package io.rdmasim.formats.topology;

import io.rdmasim.sim.fabric.Topology;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a Graphviz file, as Cumulus PTM and NVIDIA Air use them and as {@code topo} writes them. Each edge is a cable. */
final class DotReader {
    private static final Pattern START =
            Pattern.compile("(?i)" + DotTokens.SKIPPED + "*+(?:strict\\s+)?(?:di)?graph[\\s{\"]");
    private static final Pattern RATE_LABEL = Pattern.compile("(?i)\\d+ ?G(b|bE|bps|b/s)?|\\d+x[A-Z]DR(10)?");

    private DotReader() {}

    static boolean recognises(String text) {
        return START.matcher(text).lookingAt();
    }

    static Topology read(String text, Reading reading) {
        DotGraph graph = new DotGraph(text, reading);
        CableList list = new CableList(reading);
        boolean portsInNames = !graph.edges().isEmpty()
                && graph.edges().stream()
                        .flatMap(edge -> Stream.of(edge.tail(), edge.head()))
                        .allMatch(end -> end.port().isEmpty() && CableList.holdsPort(end.node()));
        graph.nodes()
                .forEach((name, node) -> list.device(node.line(), fieldsOf(name, node.attributes(), portsInNames)));

        Map<List<String>, Integer> unanswered = new HashMap<>();
        for (DotGraph.Edge edge : graph.edges()) {
            Map<Field, String> tail = fieldsOf(edge.tail(), "tail", edge.attributes(), portsInNames);
            Map<Field, String> head = fieldsOf(edge.head(), "head", edge.attributes(), portsInNames);
            if (tail.containsKey(Field.PORT) || head.containsKey(Field.PORT) || !repeats(edge, graph, unanswered)) {
                list.cable(
                        edge.line(),
                        tail,
                        head,
                        Rates.rate(rateOf(edge.attributes()), "", edge.line(), reading),
                        Rates.latency(
                                first(edge.attributes(), "latency", "delay").orElse(""), "", edge.line(), reading));
            } else {
                reading.assume("took an edge without ports that repeats or reverses another as the same cable");
            }
        }
        return list.build();
    }

    /** Tells whether an edge without ports is the second of a strict graph, or the way back in a directed one. */
    private static boolean repeats(DotGraph.Edge edge, DotGraph graph, Map<List<String>, Integer> unanswered) {
        List<String> forth = List.of(edge.tail().node(), edge.head().node());
        List<String> back = List.of(edge.head().node(), edge.tail().node());
        if (graph.isStrict() && (unanswered.containsKey(forth) || unanswered.containsKey(back))) {
            return true;
        }
        boolean isWayBack = graph.isDirected() && unanswered.getOrDefault(back, 0) > 0;
        unanswered.merge(isWayBack ? back : forth, isWayBack ? -1 : 1, Integer::sum);
        return isWayBack;
    }

    private static Map<Field, String> fieldsOf(String name, Map<String, String> attributes, boolean portsInNames) {
        Map<Field, String> fields = named(name, portsInNames);
        Stream.of("function", "role", "type", "kind")
                .map(key -> attributes.getOrDefault(key, ""))
                .filter(type -> Role.ofType(type) != null)
                .findFirst()
                .ifPresent(type -> fields.put(Field.TYPE, type));
        Field.OF_NODE.forEach(
                field -> first(attributes, field.attribute()).ifPresent(value -> fields.put(field, value)));
        return fields;
    }

    private static Map<Field, String> fieldsOf(
            DotGraph.End end, String side, Map<String, String> attributes, boolean portsInNames) {
        Map<Field, String> fields = named(end.node(), portsInNames);
        Optional.of(end.port())
                .filter(port -> !port.isEmpty())
                .or(() -> first(attributes, side + "label"))
                .or(() -> first(attributes, side + "port").filter(port -> !DotGraph.isCompassPoint(port)))
                .ifPresent(port -> fields.putIfAbsent(Field.PORT, port));
        Field.OF_PORT.forEach(field ->
                first(attributes, side + "_" + field.attribute()).ifPresent(value -> fields.put(field, value)));
        return fields;
    }

    private static Map<Field, String> named(String name, boolean portsInNames) {
        Map<Field, String> fields = new EnumMap<>(Map.of(Field.DEVICE, name));
        if (portsInNames && CableList.holdsPort(name)) {
            CableList.splitPort(fields);
        }
        return fields;
    }

    /** A label may say anything, so it counts only if it is plainly a rate. */
    private static String rateOf(Map<String, String> attributes) {
        return first(attributes, "speed", "rate", "bandwidth")
                .or(() -> first(attributes, "label", "tooltip").filter(RATE_LABEL.asMatchPredicate()))
                .orElse("");
    }

    private static Optional<String> first(Map<String, String> attributes, String... keys) {
        return Stream.of(keys)
                .map(key -> attributes.getOrDefault(key, ""))
                .filter(value -> !value.isBlank())
                .findFirst();
    }
}
