package io.rdmasim.runtime.rounds;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.ShardMap;

/** How the hub's turn in a round relates to those of the spokes. */
public enum Schedule {
    /**
     * The hub runs, and then the spokes do. This suits a hub that holds all switches, because one trip through the log
     * then covers a packet's way there and back.
     */
    IN_TURNS,

    /** All shards run at the same time. */
    TOGETHER;

    public static Schedule of(Topology topology, ShardMap map) {
        return topology.switches().stream().allMatch(node -> map.shardOf(node.id()) == Parties.HUB)
                ? IN_TURNS
                : TOGETHER;
    }

    /** Numbers a shard's turn, so that turns with one number run at the same time, and after all with a lower one. */
    long stageOf(long round, int shard) {
        return this == TOGETHER ? round : 2 * round + (shard == Parties.HUB ? 0 : 1);
    }
}
