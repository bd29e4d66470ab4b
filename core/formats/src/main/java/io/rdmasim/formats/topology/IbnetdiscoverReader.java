package io.rdmasim.formats.topology;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Units;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.Kind;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.wire.LinkRate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads what {@code ibnetdiscover} prints. Lines that are neither a node nor a port, such as a terminal's, are passed over. */
public final class IbnetdiscoverReader {
    /** Not anchored: in a terminal capture a prompt may stand before it. */
    private static final Pattern NODE =
            Pattern.compile("(?:^|\\s)(Switch|Ca|Hca|Rt)\\s*(\\d{1,9})\\s*\"([^\"]+)\"(?:\\s*#\\s*\"(.*)\")?");

    private static final String PORT_AND_GUID = "\\[(\\d{1,9})](?:\\[ext \\d+])?(?:\\((\\p{XDigit}{1,16})\\))?";
    private static final Pattern PORT = Pattern.compile(PORT_AND_GUID + "\\s*\"([^\"]+)\"" + PORT_AND_GUID + "(.*)");
    private static final Pattern RATE = Pattern.compile("\\b(\\d+x\\w+)[^\"]*$");
    private static final Pattern GUID_IN_ID = Pattern.compile("[SHR]-(\\p{XDigit}{16})");
    private static final Pattern PORT_LISTING = Pattern.compile("(CA|SW)\\s+\\d+\\s+\\d+\\s+0x.*");

    private record NodeLine(
            int line, int index, String id, boolean isSwitch, int ports, String description, long guid) {}

    private record PortLine(
            int line,
            NodeLine node,
            int port,
            @Nullable String guid,
            String peerId,
            int peerPort,
            @Nullable LinkRate rate) {}

    private final String fileName;
    private final Map<String, NodeLine> nodes = new LinkedHashMap<>();
    private final Map<Long, NodeLine> byGuid = new HashMap<>();
    private final List<PortLine> ports = new ArrayList<>();
    private final Map<PortRef, Integer> cabledOnLine = new HashMap<>();
    private final Topology topology = new Topology();
    private @Nullable NodeLine current;

    private IbnetdiscoverReader(String fileName) {
        this.fileName = fileName;
    }

    public static Topology read(String text, String fileName) {
        IbnetdiscoverReader reader = new IbnetdiscoverReader(fileName);
        int number = 0;
        for (String line : text.split("\n", -1)) {
            reader.scan(++number, line.strip());
        }
        return reader.build();
    }

    private void scan(int number, String line) {
        if (line.startsWith("#")) {
            return;
        }
        Matcher node = NODE.matcher(line);
        if (line.matches("\\[\\d+].*")) {
            scanPort(number, line);
        } else if (node.find()) {
            scanNode(number, node);
        } else if (nodes.isEmpty() && PORT_LISTING.matcher(line).matches()) {
            throw error(number, "this is the output of ibnetdiscover -p; give the plain output, without -p");
        }
    }

    private void scanNode(int number, Matcher match) {
        String id = match.group(3);
        int portCount = Integer.parseInt(match.group(2));
        if (portCount < 1 || portCount > Topology.MAX_PORTS) {
            throw error(number, "a node has 1 to %s ports, not %s".formatted(Topology.MAX_PORTS, portCount));
        }
        Matcher guid = GUID_IN_ID.matcher(id);
        String description = match.group(4) == null || match.group(4).isBlank() ? id : match.group(4);
        // A hand-written file may have no GUIDs; these leave room for those of the ports.
        NodeLine node = new NodeLine(
                number,
                nodes.size(),
                id,
                match.group(1).equals("Switch"),
                portCount,
                description,
                guid.matches()
                        ? Long.parseUnsignedLong(guid.group(1), 16)
                        : 0x0200_0000_0000_0000L + 256L * nodes.size());
        // A capture may hold a node twice.
        NodeLine known = byGuid.computeIfAbsent(node.guid, unused -> node);
        if (!known.id.equals(id) || known.ports != portCount || known.isSwitch != node.isSwitch) {
            throw error(number, "\"%s\" contradicts the node with the same GUID on line %s".formatted(id, known.line));
        }
        nodes.put(id, known);
        current = known;
    }

    private void scanPort(int number, String line) {
        Matcher match = PORT.matcher(line);
        if (!match.matches()) {
            throw error(number, "expected a port line such as [1] \"S-0002c90000000001\"[7]");
        }
        if (current == null) {
            throw error(number, "a port before any Switch or Ca line");
        }
        Matcher rate = RATE.matcher(match.group(6));
        ports.add(new PortLine(
                number,
                current,
                Integer.parseInt(match.group(1)),
                match.group(2),
                match.group(3),
                Integer.parseInt(match.group(4)),
                rate.find() ? Units.widthAndSpeed(rate.group(1)) : null));
    }

    private Topology build() {
        if (nodes.isEmpty()) {
            throw new BadInputException(fileName, "no Switch or Ca line: this is not the output of ibnetdiscover");
        }
        List<NodeLine> all = List.copyOf(nodes.values());
        List<String> names = NodeNames.of(
                all.stream().map(NodeLine::description).toList(),
                all.stream().map(NodeLine::guid).toList());
        try {
            for (NodeLine node : all) {
                Kind kind = node.isSwitch
                        ? Kind.SWITCH
                        : node.description.contains("Aggregation Node") ? Kind.AGGREGATION_NODE : Kind.HOST;
                topology.add(names.get(node.index), kind, node.guid, node.ports);
            }
            ports.forEach(this::connect);
            requireDistinctPortGuids();
            return TopologySpec.requireAddressable(topology);
        } catch (IllegalArgumentException e) {
            throw new BadInputException(fileName, String.valueOf(e.getMessage()));
        }
    }

    /** Each cable is usually listed from both ends; one is enough. */
    private void connect(PortLine line) {
        NodeLine peer = nodes.get(line.peerId);
        if (peer == null) {
            throw error(line.line, "the peer \"" + line.peerId + "\" is not defined anywhere in the file");
        }
        PortRef here = portOf(line.node, line.port, line);
        PortRef there = portOf(peer, line.peerPort, line);
        if (here.equals(there)) {
            throw error(line.line, topology.describe(here) + " is cabled to itself");
        }
        if (line.guid != null && !line.node.isSwitch) {
            topology.setPortGuid(here, Long.parseUnsignedLong(line.guid, 16));
        }
        requireFree(here, there, line);
        requireFree(there, here, line);
        if (topology.cableAt(here) == null) {
            topology.connect(here, there, line.rate);
            cabledOnLine.put(here, line.line);
            cabledOnLine.put(there, line.line);
        }
    }

    private PortRef portOf(NodeLine node, int port, PortLine line) {
        if (port < 1 || port > node.ports) {
            throw error(line.line, "\"%s\" has ports 1 to %s, not %s".formatted(node.id, node.ports, port));
        }
        return new PortRef(node.index, port);
    }

    private void requireFree(PortRef end, PortRef wanted, PortLine line) {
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

    /** Two ports with one GUID would share a LID. */
    private void requireDistinctPortGuids() {
        Map<Long, PortRef> owners = new HashMap<>();
        for (Topology.NodeSpec host : topology.hosts()) {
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

    private BadInputException error(int line, String cause) {
        return new BadInputException(fileName + ":" + line, cause);
    }
}
