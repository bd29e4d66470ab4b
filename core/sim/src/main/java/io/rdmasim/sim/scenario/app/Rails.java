package io.rdmasim.sim.scenario.app;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.host.Rail;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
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
     */
    List<Rail> between(List<NodeSpec> own, List<NodeSpec> theirs) {
        List<Rail> rails = new ArrayList<>();
        for (NodeSpec adapter : own) {
            theirs.stream()
                    .filter(peer -> subnets.length == 0 || subnets[peer.id()] == subnets[adapter.id()])
                    .min(Comparator.comparing((NodeSpec peer) ->
                                    !Objects.equals(topology.deviceName(peer.id()), topology.deviceName(adapter.id())))
                            .thenComparingLong(peer -> rails.stream()
                                    .filter(rail -> rail.peer().equals(peer.name()))
                                    .count()))
                    .ifPresent(peer -> rails.add(new Rail(adapter.name(), peer.name())));
        }
        return rails.isEmpty()
                ? List.of(new Rail(own.get(0).name(), theirs.get(0).name()))
                : rails;
    }

    static List<String> names(List<NodeSpec> adapters) {
        return adapters.stream().map(NodeSpec::name).toList();
    }

    /** Returns the most adapters that any of these machines has. */
    static int most(List<List<NodeSpec>> machines) {
        return machines.stream().mapToInt(List::size).max().orElse(0);
    }
}
