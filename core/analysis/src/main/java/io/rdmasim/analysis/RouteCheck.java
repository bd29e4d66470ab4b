package io.rdmasim.analysis;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.ForwardingTable;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.subnet.SubnetPlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks a routing by following the route between every two host ports. With an LMC it follows only their first LIDs.
 */
public final class RouteCheck {
    public static final int UNREACHABLE = -1;

    private static final int UNKNOWN = -2;

    /** Two ports of which the first cannot reach the second. */
    public record Pair(PortRef from, PortRef to) {}

    private final Topology topology;
    private final SubnetPlan plan;
    private final int[] switches;
    private final List<PortRef> hostPorts;

    // These arrays are indexed by node and then by port. Only switches have entries.
    private final ForwardingTable[] tables;
    private final @Nullable PortRef[][] peers;
    private final int[] hostsAt;
    private final long[][] load;

    /** For each input port of a switch, the output ports towards other switches that its packets take. */
    private final BitSet[][] onward;

    private final NavigableMap<Integer, Long> pairsByHops = new TreeMap<>();
    private @Nullable Pair example;

    public RouteCheck(Topology topology, SubnetPlan plan) {
        this.topology = topology;
        this.plan = plan;
        int count = topology.nodes().size();
        switches = topology.switches().stream().mapToInt(NodeSpec::id).toArray();
        hostPorts = topology.hosts().stream()
                .filter(host -> host.kind() == Topology.Kind.HOST)
                .flatMap(host -> topology.cabledPorts(host.id()).stream())
                .filter(port -> topology.node(topology.peerOf(port).node()).isSwitch())
                .toList();
        tables = new ForwardingTable[count];
        peers = new PortRef[count][];
        hostsAt = new int[count];
        load = new long[count][];
        onward = new BitSet[count][];
        for (int node : switches) {
            int ports = topology.node(node).portCount() + 1;
            tables[node] = plan.tableOf(node);
            peers[node] = new PortRef[ports];
            topology.cabledPorts(node).forEach(port -> peers[node][port.port()] = topology.peerOf(port));
            load[node] = new long[ports];
            onward[node] = Stream.generate(BitSet::new).limit(ports).toArray(BitSet[]::new);
        }
        hostPorts.forEach(port -> hostsAt[topology.peerOf(port).node()]++);
        hostPorts.forEach(this::follow);
    }

    /**
     * Returns, indexed by node, how many cables a packet crosses from each switch to the destination. The destination
     * is a host's port or a switch's port 0.
     */
    public int[] hopsTo(PortRef destination) {
        int[] hops = new int[tables.length];
        Arrays.fill(hops, UNKNOWN);
        int lid = plan.lidOf(destination);
        Arrays.stream(switches).forEach(node -> resolve(node, destination, lid, hops));
        return hops;
    }

    /**
     * Returns how many ordered pairs of host ports there are at each distance in cables, and at {@link #UNREACHABLE}.
     */
    public NavigableMap<Integer, Long> pairsByHops() {
        return pairsByHops;
    }

    public @Nullable Pair unreachableExample() {
        return example;
    }

    /** Returns the port between two switches that carries the most paths, or null if no path crosses such a link. */
    public @Nullable PortRef busiestLink() {
        return exits().filter(port -> pathsBy(port) > 0)
                .reduce((one, other) -> pathsBy(other) > pathsBy(one) ? other : one)
                .orElse(null);
    }

    public long pathsBy(@Nullable PortRef exit) {
        return exit == null ? 0 : load[exit.node()][exit.port()];
    }

    /**
     * Returns a cycle of ports in which each can wait for the next one's credit. The list is empty if there is no
     * cycle.
     */
    public List<PortRef> creditLoop() {
        Set<PortRef> cleared = new HashSet<>();
        for (PortRef start : exits().toList()) {
            // The depth-first search keeps its own stack, because a chain can be too long for recursion.
            List<PortRef> chain = new ArrayList<>(List.of(start));
            Set<PortRef> onChain = new HashSet<>(chain);
            while (!chain.isEmpty()) {
                PortRef last = chain.get(chain.size() - 1);
                PortRef next = waitsFor(last)
                        .filter(port -> !cleared.contains(port))
                        .findFirst()
                        .orElse(null);
                if (next == null) {
                    cleared.add(last);
                    onChain.remove(chain.remove(chain.size() - 1));
                } else if (onChain.add(next)) {
                    chain.add(next);
                } else {
                    return chain.subList(chain.indexOf(next), chain.size());
                }
            }
        }
        return List.of();
    }

    private Stream<PortRef> exits() {
        return Arrays.stream(switches)
                .boxed()
                .flatMap(node -> topology.cabledPorts(node).stream())
                .filter(port -> topology.node(topology.peerOf(port).node()).isSwitch());
    }

    private Stream<PortRef> waitsFor(PortRef exit) {
        PortRef in = topology.peerOf(exit);
        return onward[in.node()][in.port()].stream().mapToObj(port -> new PortRef(in.node(), port));
    }

    /**
     * Computes a switch's distance to the destination. The switch is marked unreachable first, so a forwarding loop
     * ends the recursion.
     */
    private int resolve(int node, PortRef destination, int lid, int[] hops) {
        if (hops[node] == UNKNOWN) {
            hops[node] = UNREACHABLE;
            int out = tables[node].portFor(lid);
            PortRef next = out < peers[node].length ? peers[node][out] : null;
            if (out == 0 ? destination.node() == node : destination.equals(next)) {
                hops[node] = out == 0 ? 0 : 1;
            } else if (next != null
                    && tables[next.node()] != null
                    && resolve(next.node(), destination, lid, hops) != UNREACHABLE) {
                hops[node] = hops[next.node()] + 1;
            }
        }
        return hops[node];
    }

    /**
     * Adds all paths to one destination to the loads. It takes the farthest switches first, so that each switch knows
     * how many paths come through it.
     */
    private void follow(PortRef destination) {
        int[] hops = hopsTo(destination);
        int lid = plan.lidOf(destination);
        int[] paths = hostsAt.clone();
        paths[topology.peerOf(destination).node()]--;
        int farthest = 0;
        for (int node : switches) {
            farthest = Math.max(farthest, hops[node]);
            if (paths[node] > 0) {
                pairsByHops.merge(
                        hops[node] == UNREACHABLE ? UNREACHABLE : hops[node] + 1, (long) paths[node], Long::sum);
                noteIfUnreachable(node, destination, hops[node]);
            }
        }
        for (int distance = farthest; distance > 1; distance--) {
            for (int node : switches) {
                if (hops[node] == distance && paths[node] > 0) {
                    int out = tables[node].portFor(lid);
                    PortRef next = requireNonNull(peers[node][out]);
                    load[node][out] += paths[node];
                    paths[next.node()] += paths[node];
                    onward[next.node()][next.port()].set(tables[next.node()].portFor(lid), distance > 2);
                }
            }
        }
    }

    private void noteIfUnreachable(int node, PortRef destination, int hops) {
        if (hops == UNREACHABLE && example == null) {
            PortRef source = hostPorts.stream()
                    .filter(port ->
                            !port.equals(destination) && topology.peerOf(port).node() == node)
                    .findFirst()
                    .orElseThrow();
            example = new Pair(source, destination);
        }
    }
}
