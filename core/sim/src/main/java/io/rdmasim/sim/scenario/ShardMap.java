package io.rdmasim.sim.scenario;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Horizons;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Which shard runs each node. */
public final class ShardMap {
    /** Switch links this many times shorter than host links would set the pace of the whole run if they were cut. */
    private static final int TOO_SHORT_TO_CUT = 100;

    private final int[] shardOf;
    private final int count;

    public ShardMap(int[] shardOf) {
        this.shardOf = shardOf.clone();
        count = Arrays.stream(shardOf).max().orElse(0) + 1;
    }

    /** Only the first adapter of each machine need be given a shard. The others go with it. */
    public static ShardMap keepingMachinesWhole(Topology topology, int[] shardOf) {
        return new ShardMap(IntStream.range(0, shardOf.length)
                .map(node -> shardOf[topology.leaderOf(node)])
                .toArray());
    }

    public static boolean switchesCanBeSplit(Fabric fabric) {
        return fabric.switchLatency() >= fabric.hostLatency() / TOO_SHORT_TO_CUT;
    }

    /**
     * Deals nodes to {@code shards} shards from {@code first} on, like cards: groups of neighbours tend to have the
     * same work, so this spreads it.
     */
    public static void deal(List<Topology.NodeSpec> nodes, int first, int shards, int[] shardOf) {
        for (int i = 0; i < nodes.size(); i++) {
            shardOf[nodes.get(i).id()] = first + i % shards;
        }
    }

    public int count() {
        return count;
    }

    public int shardOf(int node) {
        return shardOf[node];
    }

    /**
     * Tells whether a run's topics hold what one node sends to another. They hold what crosses between shards, and all that
     * a host sends or receives, so that one machine can be replayed without the rest of its shard.
     */
    public boolean isRecorded(Topology topology, int source, int destination) {
        return shardOf[source] != shardOf[destination]
                || !topology.node(source).isSwitch()
                || !topology.node(destination).isSwitch();
    }

    public Horizons horizons(Scenario scenario) {
        Fabric fabric = scenario.fabric();
        long[][] latency = new long[count][count];
        Arrays.stream(latency).forEach(row -> Arrays.fill(row, Time.NEVER));
        for (Topology.Cable cable : fabric.topology().cables()) {
            int a = shardOf[cable.a().node()];
            int b = shardOf[cable.b().node()];
            if (a != b) {
                latency[a][b] = Math.min(latency[a][b], fabric.latencyOf(cable));
                latency[b][a] = latency[a][b];
            }
        }
        if (scenario.usesManagementNetwork()) {
            // An app can connect to any machine, which answers at least with a reset.
            int[] withMachines = fabric.topology().hosts().stream()
                    .mapToInt(host -> shardOf[host.id()])
                    .distinct()
                    .toArray();
            for (int a : withMachines) {
                for (int b : withMachines) {
                    latency[a][b] = a == b ? Time.NEVER : Math.min(latency[a][b], fabric.managementLatency());
                }
            }
        }
        return new Horizons(latency);
    }
}
