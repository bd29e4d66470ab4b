package io.rdmasim.formats.topology;

import io.rdmasim.sim.wire.LinkRate;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One port of a listing that has a line for each, as {@code ibnetdiscover -p} and {@code iblinkinfo} print. */
record PortLine(
        int number, End own, @Nullable End peer, @Nullable LinkRate rate) {
    /** A port and its node. {@code guid} is the port's, or 0 if that is unknown. */
    record End(boolean isSwitch, int lid, int port, long guid, long nodeGuid, String description) {
        /** Derives the node's GUID. The ports of one adapter share a description, and their GUIDs count up from the adapter's. */
        End(boolean isSwitch, int lid, int port, long guid, String description) {
            this(isSwitch, lid, port, guid, isSwitch ? guid : guid - port, description);
        }

        String id() {
            return "%s (0x%016x)".formatted(description, nodeGuid);
        }
    }

    /** Adds the nodes that have lines of their own, and their cables. */
    static void addAll(List<PortLine> lines, Dump dump) {
        Map<String, List<PortLine>> byNode = lines.stream()
                .collect(Collectors.groupingBy(line -> line.own.id(), LinkedHashMap::new, Collectors.toList()));
        Set<Long> guids = lines.stream()
                .filter(line -> line.own.isSwitch)
                .map(line -> line.own.nodeGuid)
                .collect(Collectors.toCollection(HashSet::new));
        byNode.forEach((id, own) -> {
            End first = own.get(0).own;
            long guid = first.nodeGuid;
            while (!first.isSwitch && !guids.add(guid)) {
                guid += 1L << 56;
            }
            int ports = own.stream().mapToInt(line -> line.own.port).max().orElseThrow();
            dump.add(new Dump.NodeLine(
                    own.get(0).number,
                    id,
                    first.isSwitch,
                    ports,
                    first.description.isBlank() ? "node" : first.description,
                    guid));
            if (first.isSwitch) {
                dump.setSwitchLid(id, first.lid);
            }
        });
        for (PortLine line : lines) {
            if (line.peer != null) {
                dump.add(new Dump.CableLine(
                        line.number,
                        line.own.id(),
                        line.own.port,
                        line.own.guid,
                        line.own.lid,
                        line.peer.id(),
                        line.peer.port,
                        line.rate,
                        0));
            }
        }
    }
}
