package io.rdmasim.sim.scenario.app;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Pairs the adapters of two machines, for an app that uses all of them. */
final class Rails {

    private final Topology topology;

    /** The part of the fabric that each node is in. It is empty if every machine has one adapter. */
    private final int[] subnets;

    Rails(Topology topology) {
        this.topology = topology;
        subnets = topology.hasJoinedAdapters() ? topology.subnets() : new int[0];
    }

    /**
     * Gives each of {@code own} one of {@code theirs} to which cables lead: the one of the same name, or else the least used. If
     * no cables join the machines, their first adapters are paired, so that the app fails as it would.
     * The result maps names to names, in the order of {@code own}.
     */
    Map<String, String> between(List<NodeSpec> own, List<NodeSpec> theirs) {
        Map<String, String> rails = new LinkedHashMap<>();
        for (NodeSpec adapter : own) {
            theirs.stream()
                    .filter(peer -> subnets.length == 0 || subnets[peer.id()] == subnets[adapter.id()])
                    .min(Comparator.comparing((NodeSpec peer) ->
                                    !Objects.equals(topology.deviceName(peer.id()), topology.deviceName(adapter.id())))
                            .thenComparingInt(peer -> Collections.frequency(rails.values(), peer.name())))
                    .ifPresent(peer -> rails.put(adapter.name(), peer.name()));
        }
        if (rails.isEmpty()) {
            rails.put(own.get(0).name(), theirs.get(0).name());
        }
        return rails;
    }

    static List<String> names(List<NodeSpec> adapters) {
        return adapters.stream().map(NodeSpec::name).toList();
    }

    /** Returns the most adapters that any of these machines has. */
    static int most(List<List<NodeSpec>> machines) {
        return machines.stream().mapToInt(List::size).max().orElse(0);
    }
}
