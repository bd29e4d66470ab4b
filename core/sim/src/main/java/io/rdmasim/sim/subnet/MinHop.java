package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.ForwardingTable;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Routes every LID along a shortest path. Among equal ports a switch takes the one that carries the fewest
 * host-to-host paths so far.
 */
final class MinHop {
    private final Subnet subnet;
    private final int count;
    /** By switch and port: the switch at the other end, or -1. */
    private final int[][] neighbour;

    private final long[][] load;
    private final int[] hostsAt;
    private final ForwardingTable[] tables;
    private final @Nullable ForwardingTable[] previous;

    // For the destination switch in hand.
    private final int[] nearestFirst;
    private final int[] distance;
    private final int[][] choices;
    private final int[] choiceCount;
    private final int[] paths;

    private MinHop(Subnet subnet, Function<SubnetNode, @Nullable ForwardingTable> keep) {
        this.subnet = subnet;
        List<SubnetNode> switches = subnet.switches;
        count = switches.size();
        neighbour = switches.stream()
                .map(node -> Arrays.stream(node.ports)
                        .mapToInt(port -> port.peer == null ? -1 : port.peer.node.index)
                        .toArray())
                .toArray(int[][]::new);
        load = switches.stream().map(node -> new long[node.ports.length]).toArray(long[][]::new);
        choices = switches.stream().map(node -> new int[node.ports.length]).toArray(int[][]::new);
        hostsAt = switches.stream()
                .mapToInt(node -> (int)
                        Arrays.stream(node.ports).filter(MinHop::facesHost).count())
                .toArray();
        tables = switches.stream()
                .map(node -> new ForwardingTable(subnet.topLid))
                .toArray(ForwardingTable[]::new);
        previous = switches.stream().map(keep).toArray(ForwardingTable[]::new);
        nearestFirst = new int[count];
        distance = new int[count];
        choiceCount = new int[count];
        paths = new int[count];
    }

    /** Gives each switch its table. An entry of the table that {@code keep} gives stays while it is still a shortest way. */
    static void route(Subnet subnet, Function<SubnetNode, @Nullable ForwardingTable> keep) {
        new MinHop(subnet, keep).routeAll();
    }

    private void routeAll() {
        for (SubnetNode target : subnet.switches) {
            target.table = tables[target.index];
            findChoices(target.index);
            route(target.ports[0].lid, 0, false);
            for (SubnetPort port : target.ports) {
                if (facesHost(port)) {
                    route(requireNonNull(port.peer).lid, port.number, true);
                }
            }
        }
    }

    private void findChoices(int target) {
        Arrays.fill(distance, -1);
        distance[target] = 0;
        nearestFirst[0] = target;
        int found = 1;
        for (int i = 0; i < found; i++) {
            int at = nearestFirst[i];
            choiceCount[at] = 0;
            for (int port = 1; port < neighbour[at].length; port++) {
                int next = neighbour[at][port];
                if (next >= 0 && distance[next] < 0) {
                    distance[next] = distance[at] + 1;
                    nearestFirst[found++] = next;
                } else if (next >= 0 && distance[next] < distance[at]) {
                    choices[at][choiceCount[at]++] = port;
                }
            }
        }
    }

    /** Farthest switch first, so that each knows how many paths come through it. */
    private void route(int lid, int lastPort, boolean toHost) {
        System.arraycopy(hostsAt, 0, paths, 0, count);
        for (int i = count - 1; i > 0; i--) {
            int at = nearestFirst[i];
            int port = choose(at, lid);
            tables[at].set(lid, port);
            if (toHost) {
                load[at][port] += paths[at];
                paths[neighbour[at][port]] += paths[at];
            }
        }
        tables[nearestFirst[0]].set(lid, lastPort);
    }

    private int choose(int at, int lid) {
        ForwardingTable old = previous[at];
        int kept = old == null ? ForwardingTable.NO_PORT : old.portFor(lid);
        int best = choices[at][0];
        for (int i = 0; i < choiceCount[at]; i++) {
            int port = choices[at][i];
            if (port == kept) {
                return port;
            }
            if (load[at][port] < load[at][best]) {
                best = port;
            }
        }
        return best;
    }

    private static boolean facesHost(SubnetPort port) {
        return port.peer != null && !port.peer.node.isSwitch;
    }
}
