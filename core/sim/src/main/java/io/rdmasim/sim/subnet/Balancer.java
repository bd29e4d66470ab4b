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
 * Fills the forwarding tables from the next hops that a routing engine allows. A switch takes the port that carries the
 * fewest host-to-host paths so far. With an LMC, it prefers a different port for each LID of a destination.
 *
 * <p>In a fat tree, each LID first gets one downward path from the top, called its descent, and the other switches
 * route towards that path. Shift traffic, in which each host sends to the host a fixed distance on, then shares no
 * link.
 */
final class Balancer {
    private final Subnet subnet;
    private final SwitchGraph graph;
    private final NextHops nextHops;
    private final int @Nullable [] treeRank;
    private final ForwardingTable[] tables;
    private final @Nullable ForwardingTable[] previous;

    // These count the paths and the descents on each link, indexed by switch and port.
    private final long[][] load;
    private final int[][] descents;

    // These are indexed by switch, and describe the LID that is being routed.
    private final int[] paths;
    private final int[] descentPort;
    private final boolean[] meetsDescent;

    /** Creates a balancer. {@code treeRank} holds each switch's rank in a fat tree, and is otherwise null. */
    Balancer(
            Subnet subnet,
            SwitchGraph graph,
            NextHops nextHops,
            int @Nullable [] treeRank,
            Function<SubnetNode, @Nullable ForwardingTable> keep) {
        this.subnet = subnet;
        this.graph = graph;
        this.nextHops = nextHops;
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

    /**
     * Routes to every switch and its hosts, in GUID order. That order follows the cabling more often than the order of
     * discovery does, and is the same for every manager.
     */
    void routeAll() {
        for (SubnetNode target : subnet.switches.stream()
                .sorted(Comparator.comparingLong(node -> node.guid))
                .toList()) {
            target.table = tables[target.index];
            nextHops.findTo(target.index);
            route(target.ports[0], 0);
            for (SubnetPort port : target.ports) {
                if (port.facesAdapter()) {
                    route(requireNonNull(port.peer), port.number);
                }
            }
        }
        // Rebalancing is skipped if it would disturb kept routes, the descents of a fat tree, or the spreading of a
        // port's LIDs.
        boolean keepsRoutes = Arrays.stream(previous).anyMatch(Objects::nonNull);
        if (treeRank == null && !keepsRoutes && subnet.endPorts.stream().allMatch(port -> port.lidCount == 1)) {
            new Rebalancer(subnet, graph, nextHops, tables, load).run();
        }
    }

    /**
     * Routes the LIDs of one port. The farthest switches choose first, so each switch knows how many paths pass through
     * it. The LID of a switch adds no load.
     */
    private void route(SubnetPort destination, int lastPort) {
        for (int lid = destination.lid; lid < destination.lid + destination.lidCount; lid++) {
            if (treeRank != null) {
                chooseDescent(treeRank, lastPort == 0 ? 0 : 1);
            }
            nextHops.beginLid();
            System.arraycopy(graph.hostsAt, 0, paths, 0, graph.size);
            for (int i = nextHops.reached - 1; i > 0; i--) {
                int at = nextHops.order[i];
                int port = choose(at, destination.lid, lid);
                tables[at].set(lid, port);
                nextHops.took(at, port);
                if (lastPort != 0) {
                    load[at][port] += paths[at];
                    paths[graph.neighbours[at][port]] += paths[at];
                }
            }
            tables[nextHops.order[0]].set(lid, lastPort);
        }
    }

    /** Climbs from the destination's switch, each time by the cable that the fewest descents use. */
    private void chooseDescent(int[] rank, int weight) {
        Arrays.fill(descentPort, 0);
        for (int at = nextHops.order[0], up = leastUsedUplink(at, rank); up != 0; up = leastUsedUplink(at, rank)) {
            descents[at][up] += weight;
            SubnetPort above = requireNonNull(subnet.switches.get(at).ports[up].peer);
            at = above.node.index;
            descentPort[at] = above.number;
        }
        meetsDescent[nextHops.order[0]] = false;
        for (int i = 1; i < nextHops.reached; i++) {
            int at = nextHops.order[i];
            meetsDescent[at] = descentPort[at] != 0;
            for (int choice = 0; choice < nextHops.choiceCount[at]; choice++) {
                int next = graph.neighbours[at][nextHops.choices[at][choice]];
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
            return leastLoaded(nextHops.choices[at], nextHops.open(at), load[at]);
        }
        int best = 0;
        long leastCost = Long.MAX_VALUE;
        for (int i = 0, open = nextHops.open(at); i < open; i++) {
            int port = nextHops.choices[at][i];
            if (port == kept) {
                return port;
            }
            // The load never reaches 2^48, so it only breaks ties between ports with an equal penalty.
            long cost = (penalty(at, port, firstLid, lid) << 48) + load[at][port];
            if (cost < leastCost) {
                leastCost = cost;
                best = port;
            }
        }
        return best;
    }

    /** Returns the least loaded port. This is the fast path, which usually runs for every LID at every switch. */
    private static int leastLoaded(int[] ports, int count, long[] loadByPort) {
        // Each key is a load and then a place in the list, so that one minimum finds the first of the least loaded.
        long least = Long.MAX_VALUE;
        for (int i = 0; i < count; i++) {
            least = Math.min(least, loadByPort[ports[i]] << Byte.SIZE | i);
        }
        return count == 0 ? 0 : ports[(int) least & 0xff];
    }

    /** Penalises a port that misses the descent of a fat tree, or else one that earlier LIDs of the same port use. */
    private long penalty(int at, int port, int firstLid, int lid) {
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
