package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.ForwardingTable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills the tables from the ways that an engine allows. A switch takes the port that carries the fewest host-to-host
 * paths so far, and for a port's further LIDs one that it has not used for that port yet.
 *
 * <p>In a fat tree each LID first gets one descent from the top, and others steer for that. Traffic that shifts every
 * host by the same step then meets on no link.
 */
final class Balancer {
    private final Subnet subnet;
    private final SwitchGraph graph;
    private final NextHops ways;
    private final int @Nullable [] treeRank;
    private final ForwardingTable[] tables;
    private final @Nullable ForwardingTable[] previous;

    // By switch and port.
    private final long[][] load;
    private final int[][] descents;

    // By switch, for the LID in hand.
    private final int[] paths;
    private final int[] descentPort;
    private final boolean[] meetsDescent;

    /** {@code treeRank} is null unless it is a fat tree. */
    Balancer(
            Subnet subnet,
            SwitchGraph graph,
            NextHops ways,
            int @Nullable [] treeRank,
            Function<SubnetNode, @Nullable ForwardingTable> keep) {
        this.subnet = subnet;
        this.graph = graph;
        this.ways = ways;
        this.treeRank = treeRank;
        tables = Stream.generate(() -> new ForwardingTable(subnet.topLid))
                .limit(graph.size)
                .toArray(ForwardingTable[]::new);
        previous = subnet.switches.stream().map(keep).toArray(ForwardingTable[]::new);
        load = Arrays.stream(graph.neighbours)
                .map(ports -> new long[ports.length])
                .toArray(long[][]::new);
        descents = Arrays.stream(graph.neighbours)
                .map(ports -> new int[ports.length])
                .toArray(int[][]::new);
        paths = new int[graph.size];
        descentPort = new int[graph.size];
        meetsDescent = new boolean[graph.size];
    }

    /** By GUID, which follows the cabling more often than the order of discovery does, and is the same from every manager. */
    void routeAll() {
        for (SubnetNode target : subnet.switches.stream()
                .sorted(Comparator.comparingLong(node -> node.guid))
                .toList()) {
            target.table = tables[target.index];
            ways.findTo(target.index);
            route(target.ports[0], 0);
            for (SubnetPort port : target.ports) {
                if (port.facesAdapter()) {
                    route(requireNonNull(port.peer), port.number);
                }
            }
        }
        // Not if that would move routes that were kept, the descents of a fat tree, or the spread of a port's LIDs.
        boolean keepsRoutes = Arrays.stream(previous).anyMatch(Objects::nonNull);
        if (treeRank == null && !keepsRoutes && subnet.endPorts.stream().allMatch(port -> port.lidCount == 1)) {
            new Rebalancer(subnet, graph, ways, tables, load).run();
        }
    }

    /** Farthest switch first, so that each knows how many paths come through it. A switch's own LID draws none. */
    private void route(SubnetPort destination, int lastPort) {
        for (int lid = destination.lid; lid < destination.lid + destination.lidCount; lid++) {
            if (treeRank != null) {
                chooseDescent(treeRank, lastPort == 0 ? 0 : 1);
            }
            ways.beginLid();
            System.arraycopy(graph.hostsAt, 0, paths, 0, graph.size);
            for (int i = ways.reached - 1; i > 0; i--) {
                int at = ways.order[i];
                int port = choose(at, destination.lid, lid);
                tables[at].set(lid, port);
                ways.took(at, port);
                if (lastPort != 0) {
                    load[at][port] += paths[at];
                    paths[graph.neighbours[at][port]] += paths[at];
                }
            }
            tables[ways.order[0]].set(lid, lastPort);
        }
    }

    /** Climbs from the destination's switch, each time by the cable that the fewest descents use. */
    private void chooseDescent(int[] rank, int weight) {
        Arrays.fill(descentPort, 0);
        for (int at = ways.order[0], up = leastUsedUplink(at, rank); up != 0; up = leastUsedUplink(at, rank)) {
            descents[at][up] += weight;
            SubnetPort above = requireNonNull(subnet.switches.get(at).ports[up].peer);
            at = above.node.index;
            descentPort[at] = above.number;
        }
        meetsDescent[ways.order[0]] = false;
        for (int i = 1; i < ways.reached; i++) {
            int at = ways.order[i];
            meetsDescent[at] = descentPort[at] != 0;
            for (int choice = 0; choice < ways.choiceCount[at]; choice++) {
                int next = graph.neighbours[at][ways.choices[at][choice]];
                meetsDescent[at] |= rank[next] < rank[at] && meetsDescent[next];
            }
        }
    }

    private int leastUsedUplink(int at, int[] rank) {
        int best = 0;
        for (int port = 1; port < descents[at].length; port++) {
            int next = graph.neighbours[at][port];
            if (next != SwitchGraph.NONE
                    && rank[next] < rank[at]
                    && (best == 0 || descents[at][port] < descents[at][best])) {
                best = port;
            }
        }
        return best;
    }

    private int choose(int at, int firstLid, int lid) {
        ForwardingTable old = previous[at];
        int kept = old == null ? ForwardingTable.NO_PORT : old.portFor(lid);
        if (kept == ForwardingTable.NO_PORT && treeRank == null && lid == firstLid) {
            return leastLoaded(ways.choices[at], ways.open(at), load[at]);
        }
        int best = 0;
        long leastCost = Long.MAX_VALUE;
        for (int i = 0, open = ways.open(at); i < open; i++) {
            int port = ways.choices[at][i];
            if (port == kept) {
                return port;
            }
            // No load reaches 2^48, so it only settles ties.
            long cost = (objections(at, port, firstLid, lid) << 48) + load[at][port];
            if (cost < leastCost) {
                leastCost = cost;
                best = port;
            }
        }
        return best;
    }

    /** The usual case, which runs for every LID at every switch. */
    private static int leastLoaded(int[] ports, int count, long[] loadByPort) {
        int best = 0;
        long least = Long.MAX_VALUE;
        for (int i = 0; i < count; i++) {
            long paths = loadByPort[ports[i]];
            best = paths < least ? ports[i] : best;
            least = Math.min(least, paths);
        }
        return best;
    }

    private long objections(int at, int port, int firstLid, int lid) {
        if (treeRank != null) {
            return (descentPort[at] != 0 ? port == descentPort[at] : meetsDescent[graph.neighbours[at][port]]) ? 0 : 1;
        }
        long repeats = 0;
        for (int sibling = firstLid; sibling < lid; sibling++) {
            repeats += tables[at].portFor(sibling) == port ? 1 : 0;
        }
        return repeats;
    }
}
