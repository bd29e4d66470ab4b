package io.rdmasim.analysis.explain;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The lengths of the shortest paths between nodes, in cables, while all links work. */
final class Distances {
    private final Topology topology;
    private final Map<Integer, int[]> byStart = new HashMap<>();

    Distances(Topology topology) {
        this.topology = topology;
    }

    /** Returns {@link Integer#MAX_VALUE} if no cables join the two. */
    int hops(int from, int to) {
        return byStart.computeIfAbsent(from, this::hopsFrom)[to];
    }

    boolean isOnShortestPath(int node, int from, int to) {
        return (long) hops(from, node) + hops(to, node) == hops(from, to);
    }

    private int[] hopsFrom(int start) {
        int[] hops = new int[topology.nodes().size()];
        Arrays.fill(hops, Integer.MAX_VALUE);
        hops[start] = 0;
        ArrayDeque<Integer> reached = new ArrayDeque<>(List.of(start));
        for (Integer node = reached.poll(); node != null; node = reached.poll()) {
            for (PortRef port : topology.cabledPorts(node)) {
                int next = topology.peerOf(port).node();
                if (hops[next] == Integer.MAX_VALUE) {
                    hops[next] = hops[node] + 1;
                    reached.add(next);
                }
            }
        }
        return hops;
    }
}
