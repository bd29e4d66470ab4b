package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.ForwardingTable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Moves load off the busiest links. A switch that balances only its own ports cannot see a bottleneck downstream. This
 * class reroutes each LID that crosses a busy link, using a cost that rises steeply with load, and keeps the new route
 * if it is cheaper.
 */
final class Rebalancer {
    private static final int LINKS_AT_A_TIME = 4;

    /** The most ports to examine. This bounds the running time on a large fabric; a small one never reaches it. */
    private static final long BUDGET = 20_000_000;

    private record Destination(int target, int lid) {}

    private record Link(int at, int port) {}

    private final SwitchGraph graph;
    private final NextHops nextHops;
    private final ForwardingTable[] tables;
    private final long[][] load;
    private final List<Destination> destinations;
    private final int[] paths;
    private final int[] formerPort;

    /** For each switch, the least cost of one more path from it to the destination. */
    private final double[] costToTarget;

    private long highest;

    /** Creates a rebalancer. {@code load} counts the paths that {@code tables} put on each port of each switch. */
    Rebalancer(Subnet subnet, SwitchGraph graph, NextHops nextHops, ForwardingTable[] tables, long[][] load) {
        this.graph = graph;
        this.nextHops = nextHops;
        this.tables = tables;
        this.load = load;
        destinations = subnet.linkEnds.stream()
                .filter(port -> port.node.isSwitch && port.facesAdapter())
                .map(port -> new Destination(port.node.index, requireNonNull(port.peer).lid))
                .toList();
        paths = new int[graph.size];
        formerPort = new int[graph.size];
        costToTarget = new double[graph.size];
    }

    void run() {
        long tries = BUDGET
                / (1 + Arrays.stream(load).mapToLong(ports -> ports.length).sum());
        for (boolean improved = true; improved && tries > 0; ) {
            List<Link> busiest = IntStream.range(0, graph.size)
                    .boxed()
                    .flatMap(at -> IntStream.range(1, load[at].length)
                            .filter(port -> load[at][port] > 0)
                            .mapToObj(port -> new Link(at, port)))
                    .sorted(Comparator.comparingLong(link -> -load[link.at][link.port]))
                    .limit(LINKS_AT_A_TIME)
                    .toList();
            highest = busiest.isEmpty() ? 0 : load[busiest.get(0).at][busiest.get(0).port];
            improved = false;
            for (Destination destination : destinations) {
                boolean crosses =
                        busiest.stream().anyMatch(link -> tables[link.at].portFor(destination.lid) == link.port);
                if (crosses && tries-- > 0) {
                    improved |= reroute(destination);
                }
            }
        }
    }

    private boolean reroute(Destination destination) {
        int lid = destination.lid;
        nextHops.findTo(destination.target);
        double saved = -addLoad(lid, -1);
        costToTarget[destination.target] = 0;
        nextHops.beginLid();
        for (int i = 1; i < nextHops.reached; i++) {
            int at = nextHops.order[i];
            formerPort[at] = tables[at].portFor(lid);
            costToTarget[at] = costBy(at, cheapest(at, 1), 1);
        }
        System.arraycopy(graph.hostsAt, 0, paths, 0, graph.size);
        for (int i = nextHops.reached - 1; i > 0; i--) {
            int at = nextHops.order[i];
            int port = cheapest(at, Math.max(1, paths[at]));
            nextHops.took(at, port);
            tables[at].set(lid, port);
            paths[graph.neighbours[at][port]] += paths[at];
        }
        // The margin keeps a rounding error from counting as an improvement.
        if (addLoad(lid, 1) < saved * 0.999
                && IntStream.range(1, nextHops.reached).allMatch(i -> loadFor(nextHops.order[i], lid) <= highest)) {
            return true;
        }
        addLoad(lid, -1);
        IntStream.range(1, nextHops.reached)
                .forEach(i -> tables[nextHops.order[i]].set(lid, formerPort[nextHops.order[i]]));
        addLoad(lid, 1);
        return false;
    }

    /** Adds a LID's paths to the load, or takes them away. Returns the change in the cost of all links. */
    private double addLoad(int lid, int sign) {
        double change = 0;
        System.arraycopy(graph.hostsAt, 0, paths, 0, graph.size);
        for (int i = nextHops.reached - 1; i > 0; i--) {
            int at = nextHops.order[i];
            int port = tables[at].portFor(lid);
            change -= linkCost(load[at][port]);
            load[at][port] += (long) sign * paths[at];
            change += linkCost(load[at][port]);
            paths[graph.neighbours[at][port]] += paths[at];
        }
        return change;
    }

    private long loadFor(int at, int lid) {
        return load[at][tables[at].portFor(lid)];
    }

    private int cheapest(int at, int count) {
        int best = nextHops.choices[at][0];
        double least = costBy(at, best, count);
        for (int i = 1, open = nextHops.open(at); i < open; i++) {
            double cost = costBy(at, nextHops.choices[at][i], count);
            if (cost < least) {
                least = cost;
                best = nextHops.choices[at][i];
            }
        }
        return best;
    }

    private double costBy(int at, int port, int count) {
        return linkCost(load[at][port] + count)
                - linkCost(load[at][port])
                + count * costToTarget[graph.neighbours[at][port]];
    }

    /** Returns a link's cost: the 16th power of its relative load, so that the busiest link outweighs many others. */
    private double linkCost(long paths) {
        double share = (double) paths / highest;
        for (int squarings = 0; squarings < 4; squarings++) {
            share *= share;
        }
        return share;
    }
}
