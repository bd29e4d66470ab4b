package io.rdmasim.formats.topology;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.sim.fabric.ForwardingTable;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.subnet.Routing;
import io.rdmasim.sim.wire.Lid;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads forwarding tables as {@code ibroute} and {@code dump_fts} print them, and as OpenSM dumps them. */
public final class TablesReader {
    private static final Pattern HEADER =
            Pattern.compile("(Unicast lids|Multicast mlids) \\[.*] of switch .*?guid 0x(\\p{XDigit}{1,16})");
    private static final Pattern ENTRY =
            Pattern.compile("0x(\\p{XDigit}{1,4})\\s+(\\d{1,3})\\b(?:.*?portguid 0x(\\p{XDigit}{1,16}))?.*");

    private final String fileName;
    private final Map<Long, NodeSpec> switches;
    private final Routing.LoadedTables loaded = new Routing.LoadedTables(new TreeMap<>(), new TreeMap<>());
    private @Nullable NodeSpec current;
    private boolean inMulticast;

    private TablesReader(String fileName, Topology topology) {
        this.fileName = fileName;
        switches = topology.switches().stream().collect(Collectors.toMap(NodeSpec::guid, node -> node));
    }

    /**
     * Reads the tables. If the lines name no ports, as with {@code -n}, the LIDs are taken to be those of the topology
     * file.
     */
    public static Routing.LoadedTables read(String text, String fileName, Topology topology) {
        TablesReader reader = new TablesReader(fileName, topology);
        int number = 0;
        for (String line : text.split("\n", -1)) {
            reader.scan(++number, line.strip());
        }
        topology.lids().forEach((port, lid) -> reader.loaded.lids().putIfAbsent(topology.portGuid(port), lid));
        for (NodeSpec node : topology.switches()) {
            if (!reader.loaded.tables().containsKey(node.guid())) {
                throw new BadInputException(
                        fileName,
                        "has no table for the switch %s (0x%016x); dump_fts prints them all"
                                .formatted(node.name(), node.guid()));
            }
        }
        if (reader.loaded.lids().isEmpty()) {
            throw new BadInputException(
                    fileName, "neither it nor the topology says which port has which LID; dump the tables without -n");
        }
        return reader.loaded;
    }

    private void scan(int number, String line) {
        Matcher header = HEADER.matcher(line);
        if (header.find()) {
            inMulticast = header.group(1).startsWith("Multicast");
            current = switches.get(Long.parseUnsignedLong(header.group(2), 16));
            if (current == null) {
                throw error(number, "the topology has no switch with the GUID 0x" + header.group(2));
            }
            loaded.tables().putIfAbsent(current.guid(), new ForwardingTable(0));
        } else if (line.startsWith("0x") && !inMulticast) {
            scanEntry(number, line);
        }
    }

    private void scanEntry(int number, String line) {
        Matcher entry = ENTRY.matcher(line);
        if (!entry.matches() || current == null) {
            throw error(
                    number, "expected a LID and a port, such as 0x0001 015, under a line that begins 'Unicast lids'");
        }
        int lid = Integer.parseInt(entry.group(1), 16);
        int port = Integer.parseInt(entry.group(2));
        if (lid > Lid.MAX_UNICAST || (port > current.portCount() && port != ForwardingTable.NO_PORT)) {
            throw error(
                    number, lid > Lid.MAX_UNICAST ? "that is no unicast LID" : current.name() + " has no port " + port);
        }
        ForwardingTable table = requireNonNull(loaded.tables().get(current.guid()));
        table.reserve(lid);
        table.set(lid, port);
        if (entry.group(3) != null) {
            loaded.lids().merge(Long.parseUnsignedLong(entry.group(3), 16), lid, Math::min);
        }
    }

    private BadInputException error(int line, String cause) {
        return new BadInputException(fileName + ":" + line, cause);
    }
}
