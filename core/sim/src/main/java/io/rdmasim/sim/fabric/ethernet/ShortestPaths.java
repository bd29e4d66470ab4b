package io.rdmasim.sim.fabric.ethernet;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.wire.LinkAdvert;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.Int2ObjectHashMap;

/** The first hops of all shortest paths from one switch to the others, over cables that neither end reports down. */
final class ShortestPaths {
    private static final int[] NONE = {};

    private final Int2ObjectHashMap<int[]> firstHops = new Int2ObjectHashMap<>();

    ShortestPaths(Topology topology, int origin, Map<Integer, LinkAdvert> adverts) {
        int[] distance = new int[topology.nodes().size()];
        BitSet[] ports = new BitSet[distance.length];
        ports[origin] = new BitSet();
        // Most destinations have the same ports, and then share one array.
        Map<BitSet, int[]> shared = new LinkedHashMap<>();
        ArrayDeque<Integer> frontier = new ArrayDeque<>(List.of(origin));
        while (!frontier.isEmpty()) {
            int here = frontier.remove();
            firstHops.put(
                    here,
                    shared.computeIfAbsent(ports[here], set -> set.stream().toArray()));
            for (PortRef out : topology.cabledPorts(here)) {
                PortRef peer = topology.peerOf(out);
                int there = peer.node();
                if (!topology.node(there).isSwitch() || isDown(out, adverts) || isDown(peer, adverts)) {
                    continue;
                }
                if (ports[there] == null) {
                    ports[there] = new BitSet();
                    distance[there] = distance[here] + 1;
                    frontier.add(there);
                }
                if (distance[there] == distance[here] + 1 && here == origin) {
                    ports[there].set(out.port());
                } else if (distance[there] == distance[here] + 1) {
                    ports[there].or(ports[here]);
                }
            }
        }
    }

    int[] firstHopsTo(int otherSwitch) {
        return firstHops.getOrDefault(otherSwitch, NONE);
    }

    private static boolean isDown(PortRef port, Map<Integer, LinkAdvert> adverts) {
        LinkAdvert advert = adverts.get(port.node());
        return advert != null && advert.downPorts().contains(port.port());
    }
}
