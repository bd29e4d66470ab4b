package io.rdmasim.local;

import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Regions;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.RegionPlacement;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardMap;
import java.util.List;

/** Cuts a fabric into shards for threads. */
final class ThreadLayout {
    private ThreadLayout() {}

    static ShardMap of(Scenario scenario, int threads) {
        Fabric fabric = scenario.fabric();
        Regions regions = fabric.regions();
        Topology topology = fabric.topology();
        int[] shardOf = new int[topology.nodes().size()];
        if (threads > 1 && regions != null) {
            RegionPlacement.spread(scenario, regions.list(), 0, threads, shardOf);
        } else if (threads > 1 && ShardMap.switchesCanBeSplit(fabric)) {
            keepHostsWithTheirSwitch(topology, threads, shardOf);
        } else if (threads > 1) {
            // The switches stay together in shard 0, so that only the long host links are cut.
            ShardMap.deal(firstAdapters(topology), 1, threads, shardOf);
        }
        return ShardMap.keepingMachinesWhole(topology, shardOf);
    }

    private static void keepHostsWithTheirSwitch(Topology topology, int threads, int[] shardOf) {
        ShardMap.deal(topology.switches(), 0, threads, shardOf);
        ShardMap.deal(firstAdapters(topology), 0, threads, shardOf);
        if (topology.switches().size() < threads) {
            return;
        }
        for (Topology.NodeSpec host : topology.hosts()) {
            // A machine on several rails has no switch of its own.
            topology.cabledPorts(host.id()).stream()
                    .filter(port -> topology.siblings(host.id()).size() == 1)
                    .findFirst()
                    .ifPresent(port ->
                            shardOf[host.id()] = shardOf[topology.peerOf(port).node()]);
        }
    }

    private static List<Topology.NodeSpec> firstAdapters(Topology topology) {
        return topology.machines().stream()
                .map(machine -> machine.adapters().get(0))
                .toList();
    }
}
