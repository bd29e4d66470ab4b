package io.rdmasim.formats.topology;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * The nodes and edges of a Graphviz file. The grammar is here because an edge's ports say where a cable goes, and
 * JGraphT's importer drops them, while graphviz-java does not keep an edge's line.
 */
final class DotGraph {
    private static final int MAX_DEPTH = 100;
    private static final Set<String> COMPASS_POINTS = Set.of("n", "ne", "e", "se", "s", "sw", "w", "nw", "c", "_");

    /** A node, with the line that first names it. The names of attributes are in lower case. */
    record Node(int line, Map<String, String> attributes) {}

    /** One end of an edge. {@code port} is empty if there is none. */
    record End(String node, String port) {}

    record Edge(int line, End tail, End head, Map<String, String> attributes) {}

    /** The attributes that a graph or subgraph gives to what follows in it, and the nodes that it has named. */
    private record Scope(int depth, Map<String, String> ofNodes, Map<String, String> ofEdges, Set<String> members) {
        Scope inner() {
            return new Scope(depth + 1, new HashMap<>(ofNodes), new HashMap<>(ofEdges), new LinkedHashSet<>());
        }
    }

    private final DotTokens tokens;
    private final Map<String, Node> nodes = new LinkedHashMap<>();
    private final List<Edge> edges = new ArrayList<>();
    private final boolean isStrict;
    private final boolean isDirected;

    DotGraph(String text, Reading reading) {
        tokens = new DotTokens(text, reading);
        isStrict = tokens.take("strict");
        isDirected = tokens.take("digraph");
        if (!isDirected) {
            tokens.expect("graph");
        }
        body(new Scope(0, new HashMap<>(), new HashMap<>(), new LinkedHashSet<>()));
        tokens.take(";");
        tokens.expectEnd();
    }

    Map<String, Node> nodes() {
        return nodes;
    }

    List<Edge> edges() {
        return edges;
    }

    boolean isStrict() {
        return isStrict;
    }

    boolean isDirected() {
        return isDirected;
    }

    /** Tells whether a port only says on which side of its node an edge is drawn. */
    static boolean isCompassPoint(String port) {
        return COMPASS_POINTS.contains(port);
    }

    /** Reads the optional name of a graph or subgraph, and its statements. */
    private void body(Scope scope) {
        if (scope.depth > MAX_DEPTH) {
            throw tokens.error("subgraphs are nested more than " + MAX_DEPTH + " deep");
        }
        if (!tokens.isAt("{")) {
            tokens.name();
        }
        tokens.expect("{");
        while (!tokens.take("}")) {
            if (tokens.take("node")) {
                scope.ofNodes.putAll(attributes());
            } else if (tokens.take("edge")) {
                scope.ofEdges.putAll(attributes());
            } else if (tokens.take("graph")) {
                attributes();
            } else if (!tokens.take(";")) {
                statement(scope);
            }
        }
    }

    /** Reads an attribute of the graph, a node, a subgraph, or a chain of edges. */
    private void statement(Scope scope) {
        int line = tokens.line();
        boolean isSubgraph = isAtSubgraph();
        List<List<End>> chain = new ArrayList<>();
        if (isSubgraph) {
            chain.add(subgraph(scope));
        } else {
            String name = tokens.name();
            if (tokens.take("=")) {
                tokens.name();
                return;
            }
            chain.add(ends(name, line, scope));
        }
        while (tokens.take("--") || tokens.take("->")) {
            chain.add(isAtSubgraph() ? subgraph(scope) : ends(tokens.name(), line, scope));
        }
        Map<String, String> own = attributes();
        if (chain.size() == 1 && !isSubgraph) {
            if (chain.get(0).stream().anyMatch(end -> !end.port.isEmpty())) {
                throw tokens.error(line, "a port stands alone; a cable is written as \"a\":\"port\" -- \"b\":\"port\"");
            }
            chain.get(0)
                    .forEach(end ->
                            requireNonNull(nodes.get(end.node)).attributes.putAll(own));
        }
        scope.ofEdges.forEach(own::putIfAbsent);
        for (int index = 1; index < chain.size(); index++) {
            if (edges.size()
                            + (long) chain.get(index - 1).size()
                                    * chain.get(index).size()
                    > CableList.MAX_CABLES) {
                throw tokens.error(line, "there are more cables than the limit of " + CableList.MAX_CABLES);
            }
            for (End tail : chain.get(index - 1)) {
                chain.get(index).forEach(head -> edges.add(new Edge(line, tail, head, own)));
            }
        }
    }

    private boolean isAtSubgraph() {
        return tokens.isAt("{") || tokens.isAt("subgraph");
    }

    private List<End> subgraph(Scope outer) {
        tokens.take("subgraph");
        Scope inner = outer.inner();
        body(inner);
        outer.members.addAll(inner.members);
        return inner.members.stream().map(node -> new End(node, "")).toList();
    }

    /** Reads a list of nodes and their ports, after the first node's name. */
    private List<End> ends(String first, int line, Scope scope) {
        List<End> ends = new ArrayList<>(List.of(end(first, line, scope)));
        while (tokens.take(",")) {
            ends.add(end(tokens.name(), line, scope));
        }
        return ends;
    }

    private End end(String name, int line, Scope scope) {
        nodes.computeIfAbsent(name, unused -> new Node(line, new HashMap<>(scope.ofNodes)));
        scope.members.add(name);
        String port = tokens.take(":") ? tokens.name() : "";
        if (tokens.take(":") && !isCompassPoint(tokens.name())) {
            throw tokens.error(line, "a port's name that holds a colon needs quotes");
        }
        return new End(name, isCompassPoint(port) ? "" : port);
    }

    private Map<String, String> attributes() {
        Map<String, String> attributes = new HashMap<>();
        while (tokens.take("[")) {
            while (!tokens.take("]")) {
                if (!tokens.take(",") && !tokens.take(";")) {
                    String name = tokens.name().toLowerCase(Locale.ROOT);
                    tokens.expect("=");
                    attributes.put(name, tokens.name());
                }
            }
        }
        return attributes;
    }
}
