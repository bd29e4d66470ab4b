package io.rdmasim.formats.topology;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.LinkRate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes and cables that a file lists, in any of its forms. Building the topology checks that they agree. */
final class Dump {
    /** A line that declares a node. {@code id} is the name by which other lines refer to the node. */
    record NodeLine(int line, String id, boolean isSwitch, int ports, String description, long guid) {}

    /**
     * A line that describes a cable from one end. A {@code guid}, {@code lid} or {@code latency} of 0 means that the line gives none.
     */
    record CableLine(
            int line,
            String id,
            int port,
            long guid,
            int lid,
            String peerId,
            int peerPort,
            @Nullable LinkRate rate,
            long latency) {
        /** Returns a key for the cable, which is the same for the lines of both its ends. */
        List<String> cable() {
            return Stream.of(id + ":" + port, peerId + ":" + peerPort).sorted().toList();
        }
    }

    private final String fileName;
    private final Consumer<String> warnings;
    private final Map<String, NodeLine> nodes = new LinkedHashMap<>();
    private final Map<Long, NodeLine> byGuid = new HashMap<>();
    private final Map<String, Integer> switchLids = new LinkedHashMap<>();
    private final List<CableLine> cables = new ArrayList<>();
    private final Map<String, String> givenNames = new HashMap<>();
    private final Map<String, Map<Integer, String>> portNames = new HashMap<>();
    private final Map<String, NodeSpec> specs = new HashMap<>();
    private final Map<PortRef, Integer> cabledOnLine = new HashMap<>();
    private final Topology topology = new Topology();

    Dump(String fileName, Consumer<String> warnings) {
        this.fileName = fileName;
        this.warnings = warnings;
    }

    int size() {
        return nodes.size();
    }

    boolean has(String id) {
        return nodes.containsKey(id);
    }

    /** Adds a node. A terminal capture may list the same node twice. */
    void add(NodeLine node) {
        if (node.ports < 1 || node.ports > Topology.MAX_PORTS) {
            throw error(node.line, "a node has 1 to %s ports, not %s".formatted(Topology.MAX_PORTS, node.ports));
        }
        NodeLine known =
                nodes.containsKey(node.id) ? nodes.get(node.id) : byGuid.computeIfAbsent(node.guid, unused -> node);
        if (!known.id.equals(node.id) || known.ports != node.ports || known.isSwitch != node.isSwitch) {
            throw error(
                    node.line,
                    "\"%s\" contradicts the node with the same GUID or id on line %s".formatted(node.id, known.line));
        }
        nodes.put(node.id, known);
    }

    void add(CableLine cable) {
        cables.add(cable);
    }

    void setSwitchLid(String id, int lid) {
        switchLids.put(id, lid);
    }

    /** Gives a node a name in place of the one that its description would give it. */
    void setName(String id, String name) {
        givenNames.put(id, name);
    }

    void setPortName(String id, int port, String name) {
        portNames.computeIfAbsent(id, unused -> new TreeMap<>()).put(port, name);
    }

    /** Makes up a GUID for the node at this position. It leaves a gap for the GUIDs of the node's ports. */
    static long madeUpGuid(int position) {
        return 0x0200_0000_0000_0000L + 256L * position;
    }

    Topology build() {
        if (nodes.isEmpty()) {
            throw new BadInputException(fileName, "lists no node");
        }
        List<NodeLine> all = List.copyOf(nodes.values());
        List<String> names = NodeNames.of(
                all.stream().map(NodeLine::description).toList(),
                all.stream().map(NodeLine::guid).toList());
        try {
            for (NodeLine node : all) {
                Topology.Kind kind = node.isSwitch
                        ? Topology.Kind.SWITCH
                        : node.description.contains("Aggregation Node")
                                ? Topology.Kind.AGGREGATION_NODE
                                : Topology.Kind.HOST;
                String name = givenNames.getOrDefault(node.id, names.get(specs.size()));
                NodeSpec spec = topology.add(name, node.description, kind, node.guid, node.ports);
                specs.put(node.id, spec);
                portNames
                        .getOrDefault(node.id, Map.of())
                        .forEach((port, portName) -> topology.setPortName(new PortRef(spec.id(), port), portName));
            }
            switchLids.forEach((id, lid) -> keepLid(new PortRef(nodeOf(id), 0), lid));
            Map<List<String>, CableLine> slowest = slowestLines();
            cables.forEach(line -> connect(line, slowest.getOrDefault(line.cable(), line)));
            requireDistinctPortGuids();
            return TopologySpec.requireAddressable(topology);
        } catch (IllegalArgumentException e) {
            throw new BadInputException(fileName, String.valueOf(e.getMessage()));
        }
    }

    /** Returns a node's position in the topology that was built. */
    int nodeOf(String id) {
        return requireNonNull(specs.get(id)).id();
    }

    BadInputException error(int line, String cause) {
        return new BadInputException(fileName + ":" + line, cause);
    }

    /**
     * Returns, for each cable, the line that gives it the lowest rate. The two ends differ if the link retrained during
     * the scan.
     */
    private Map<List<String>, CableLine> slowestLines() {
        BinaryOperator<CableLine> slower = BinaryOperator.minBy(
                Comparator.comparingLong(line -> requireNonNull(line.rate).bitsPerSecond()));
        return cables.stream()
                .filter(line -> line.rate != null)
                .collect(Collectors.toMap(CableLine::cable, line -> line, slower));
    }

    /** Connects a cable. It is usually listed from both ends, but one is enough. */
    private void connect(CableLine line, CableLine slowest) {
        PortRef here = portOf(line.id, line.port, line);
        PortRef there = portOf(line.peerId, line.peerPort, line);
        if (here.equals(there)) {
            throw error(line.line, topology.describe(here) + " is cabled to itself");
        }
        if (!topology.node(here.node()).isSwitch()) {
            keepLid(here, line.lid);
            if (line.guid != 0) {
                topology.setPortGuid(here, line.guid);
            }
        }
        requireFree(here, there, line);
        requireFree(there, here, line);
        Topology.Cable known = topology.cableAt(here);
        if (known == null) {
            topology.connect(here, there, slowest.rate, line.latency);
            cabledOnLine.put(here, line.line);
            cabledOnLine.put(there, line.line);
        } else if (line.latency != 0 && line.latency != known.latency()) {
            throw error(
                    line.line,
                    "the cable at %s has another latency than on line %s"
                            .formatted(topology.describe(here), cabledOnLine.get(here)));
        }
        if (line.rate != null && !line.rate.equals(slowest.rate)) {
            warnings.accept("%s:%s: the link between %s and %s is %s on this line, but %s on line %s; it runs at %6$s"
                    .formatted(
                            fileName,
                            line.line,
                            topology.describe(here),
                            topology.describe(there),
                            Rates.inLanes(line.rate),
                            Rates.inLanes(requireNonNull(slowest.rate)),
                            slowest.line));
        }
    }

    /** Keeps a port's LID, unless it is 0 or 65535, which a port shows if no manager has reached it. */
    private void keepLid(PortRef port, int lid) {
        if (lid > Lid.NONE && lid <= Lid.MAX_UNICAST) {
            topology.setLid(port, lid);
        }
    }

    private PortRef portOf(String id, int port, CableLine line) {
        NodeSpec node = specs.get(id);
        if (node == null) {
            throw error(line.line, "the peer \"" + id + "\" is not defined anywhere in the file");
        }
        if (port < 1 || port > node.portCount()) {
            throw error(line.line, "\"%s\" has ports 1 to %s, not %s".formatted(id, node.portCount(), port));
        }
        return new PortRef(node.id(), port);
    }

    private void requireFree(PortRef end, PortRef wanted, CableLine line) {
        if (topology.cableAt(end) != null && !topology.peerOf(end).equals(wanted)) {
            throw error(
                    line.line,
                    "%s is cabled to %s here, but to %s on line %s"
                            .formatted(
                                    topology.describe(end),
                                    topology.describe(wanted),
                                    topology.describe(topology.peerOf(end)),
                                    cabledOnLine.get(end)));
        }
    }

    /** Refuses two ports with one GUID, because they would share a LID. */
    private void requireDistinctPortGuids() {
        Map<Long, PortRef> owners = new HashMap<>();
        topology.switches().forEach(node -> owners.put(node.guid(), new PortRef(node.id(), 0)));
        for (NodeSpec host : topology.hosts()) {
            for (PortRef port : topology.cabledPorts(host.id())) {
                PortRef other = owners.put(topology.portGuid(port), port);
                if (other != null) {
                    throw error(
                            cabledOnLine.getOrDefault(port, 0),
                            topology.describe(port) + " has the port GUID of " + topology.describe(other));
                }
            }
        }
    }
}
