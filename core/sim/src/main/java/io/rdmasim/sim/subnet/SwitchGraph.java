package io.rdmasim.sim.subnet;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The graph of a subnet's switches, in arrays indexed by each switch's position in the subnet. */
final class SwitchGraph {
    static final int NONE = -1;

    final int size;

    /** By switch and port: the switch at the other end, or {@link #NONE}. */
    final int[][] neighbours;

    final int[] hostsAt;
    final long[] guids;

    SwitchGraph(Subnet subnet) {
        List<SubnetNode> switches = subnet.switches;
        size = switches.size();
        neighbours = switches.stream()
                .map(node -> Arrays.stream(node.ports)
                        .mapToInt(port -> port.peer == null || port.peer.node == node ? NONE : port.peer.node.index)
                        .toArray())
                .toArray(int[][]::new);
        hostsAt = switches.stream()
                .mapToInt(node -> (int) Arrays.stream(node.ports)
                        .filter(SubnetPort::facesAdapter)
                        .count())
                .toArray();
        guids = switches.stream().mapToLong(node -> node.guid).toArray();
    }

    /** Returns each switch's distance in hops from the nearest of the origins. */
    int[] distancesFrom(int... origins) {
        int[] distance = new int[size];
        Arrays.fill(distance, NONE);
        int[] queue = Arrays.copyOf(origins, size);
        int found = origins.length;
        Arrays.stream(origins).forEach(origin -> distance[origin] = 0);
        for (int i = 0; i < found; i++) {
            for (int next : neighbours[queue[i]]) {
                if (next != NONE && distance[next] == NONE) {
                    distance[next] = distance[queue[i]] + 1;
                    queue[found++] = next;
                }
            }
        }
        return distance;
    }

    int[] where(IntPredicate test) {
        return IntStream.range(0, size).filter(test).toArray();
    }
}
