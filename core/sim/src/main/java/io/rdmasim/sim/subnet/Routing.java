package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.ForwardingTable;
import io.rdmasim.sim.wire.Lid;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A subnet manager's routing settings.
 *
 * @param roots the GUIDs of the root switches; if empty, the roots are detected
 * @param tables the tables for {@link Engine#FILE}
 */
public record Routing(
        Engine engine, List<Long> roots, @Nullable LoadedTables tables) {
    /** The routing engines, named as in OpenSM. */
    public enum Engine {
        MINHOP,
        UPDN,
        FTREE,
        FILE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * Forwarding tables as they were dumped from a fabric.
     *
     * @param lids the first LID of each port there, by port GUID
     * @param tables by switch GUID
     */
    public record LoadedTables(NavigableMap<Long, Integer> lids, NavigableMap<Long, ForwardingTable> tables) {}

    /**
     * Computes each switch's table, and returns the engine that was used. As in OpenSM's osm_ucast_mgr_process, ftree
     * falls back to min-hop if the fabric is not a fat tree. An entry of the table that {@code keep} returns is kept if
     * the engine still allows its port (osm_switch_recommend_path).
     */
    Engine route(Subnet subnet, Function<SubnetNode, @Nullable ForwardingTable> keep) {
        if (tables != null) {
            subnet.switches.forEach(node -> node.table = translate(tables, node, subnet));
            return Engine.FILE;
        }
        SwitchGraph graph = new SwitchGraph(subnet);
        int[] rank = switch (engine) {
            case UPDN -> Ranks.forUpDown(graph, roots);
            case FTREE -> Ranks.forFatTree(graph, roots);
            case MINHOP, FILE -> null;
        };
        NextHops nextHops = rank == null ? new MinHop(graph) : new UpDown(graph, rank);
        new Balancer(subnet, graph, nextHops, engine == Engine.FTREE ? rank : null, keep).routeAll();
        return rank == null ? Engine.MINHOP : engine;
    }

    /**
     * Translates a dumped table to the current LIDs, so that a port keeps its routes if its LID has changed. A port
     * that is not in the dump can be reached only from its own switch.
     */
    private static ForwardingTable translate(LoadedTables loaded, SubnetNode node, Subnet subnet) {
        ForwardingTable table = new ForwardingTable(subnet.topLid);
        ForwardingTable dumped = loaded.tables.getOrDefault(node.guid, new ForwardingTable(0));
        for (SubnetPort port : subnet.endPorts) {
            int there = loaded.lids.getOrDefault(port.guid, Lid.MAX_UNICAST + 1);
            for (int offset = 0; offset < port.lidCount; offset++) {
                boolean own = port.node == node;
                boolean attached = port.peer != null && port.peer.node == node;
                table.set(
                        port.lid + offset,
                        own ? 0 : attached ? requireNonNull(port.peer).number : dumped.portFor(there + offset));
            }
        }
        return table;
    }
}
