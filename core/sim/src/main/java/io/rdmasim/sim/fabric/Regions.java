package io.rdmasim.sim.fabric;

import io.rdmasim.sim.fabric.Topology.Cable;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The parts into which {@code distributed} timing cuts a fabric. The links within a region are short, and those between
 * regions are long. They follow from the cabling alone.
 *
 * <p>A switch that has hosts forms a region with them, and its links to other switches are cut. The switches above fall
 * apart by themselves, a fat tree's into its planes, so a packet crosses two long links. A region that would still carry
 * too much of the traffic is cut again at its lowest level.
 */
public final class Regions {
    /** A region holds at most an eighth of the hosts. */
    private static final int HOST_SHARES = 8;

    /** A region of switches takes at most a quarter of the links from the level below. A switch costs less than a host. */
    private static final int SWITCH_SHARES = 4;

    /** The level of an aggregation node, and of a switch that no host can reach. Each is a region by itself. */
    private static final int APART = -1;

    private final Topology topology;

    /** By node, the distance to the nearest host. */
    private final int[] level;

    /** By node, its links to the level below, which stand for its part of the traffic. A host counts as one. */
    private final int[] downlinks;

    /** By node, another of its region. Following these leads to the one node that stands for the region. */
    private final int[] parent;

    Regions(Topology topology) {
        this.topology = topology;
        level = new int[topology.nodes().size()];
        downlinks = new int[level.length];
        parent = new int[level.length];
        findLevels();
        List<Cable> shortLinks = new ArrayList<>(topology.cables());
        shortLinks.removeIf(cable -> lowerLevel(cable) == APART || lowerLevel(cable) == 1);
        do {
            join(shortLinks);
        } while (shortLinks.removeIf(atBottomOfLargeRegion()));
    }

    public boolean isLong(Cable cable) {
        return parent[cable.a().node()] != parent[cable.b().node()];
    }

    /** Returns the nodes of each region, in the order of the nodes. */
    public List<List<NodeSpec>> list() {
        Map<Integer, List<NodeSpec>> byRoot = new LinkedHashMap<>();
        for (NodeSpec node : topology.nodes()) {
            byRoot.computeIfAbsent(parent[node.id()], unused -> new ArrayList<>())
                    .add(node);
        }
        return List.copyOf(byRoot.values());
    }

    private void findLevels() {
        Arrays.fill(level, APART);
        ArrayDeque<Integer> reached = new ArrayDeque<>();
        for (NodeSpec node : topology.nodes()) {
            if (node.kind() == Topology.Kind.HOST) {
                level[node.id()] = 0;
                downlinks[node.id()] = 1;
                reached.add(node.id());
            }
        }
        for (Integer at = reached.poll(); at != null; at = reached.poll()) {
            for (PortRef port : topology.cabledPorts(at)) {
                int peer = topology.peerOf(port).node();
                if (level[peer] == APART && topology.node(peer).isSwitch()) {
                    level[peer] = level[at] + 1;
                    reached.add(peer);
                }
                downlinks[peer] += level[peer] == level[at] + 1 ? 1 : 0;
            }
        }
    }

    private int lowerLevel(Cable cable) {
        return Math.min(level[cable.a().node()], level[cable.b().node()]);
    }

    /** Forms the regions that these links and the machines hold together. Afterwards each node's parent is its root. */
    private void join(List<Cable> links) {
        Arrays.setAll(parent, topology::leaderOf);
        for (Cable cable : links) {
            parent[root(cable.a().node())] = root(cable.b().node());
        }
        Arrays.setAll(parent, this::root);
    }

    private int root(int node) {
        int at = node;
        for (; parent[at] != at; at = parent[at]) {
            parent[at] = parent[parent[at]];
        }
        return at;
    }

    private Predicate<Cable> atBottomOfLargeRegion() {
        int[] bottom = new int[level.length];
        Arrays.fill(bottom, Integer.MAX_VALUE);
        int[] cabled = IntStream.range(0, level.length)
                .filter(node -> level[node] != APART)
                .toArray();
        for (int node : cabled) {
            bottom[parent[node]] = Math.min(bottom[parent[node]], level[node]);
        }
        long[] ofRegion = new long[level.length];
        long[] ofLevel = new long[level.length];
        for (int node : cabled) {
            ofLevel[level[node]] += downlinks[node];
            ofRegion[parent[node]] += level[node] == bottom[parent[node]] ? downlinks[node] : 0;
        }
        return cable -> {
            int region = parent[cable.a().node()];
            int shares = bottom[region] == 0 ? HOST_SHARES : SWITCH_SHARES;
            return lowerLevel(cable) == bottom[region] && ofRegion[region] * shares > ofLevel[bottom[region]];
        };
    }
}
