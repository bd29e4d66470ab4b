package io.rdmasim.runtime.recorded;

import io.rdmasim.proto.Turns;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.agrona.collections.LongArrayList;

/** The CPU time that a run's shards have spent on their turns. */
public final class CpuTimes {
    private static final double NANOS_PER_SECOND = 1e9;

    private static final class OfShard {
        long nanos;
        long lastStage = -1;
    }

    private final Map<Integer, OfShard> shards = new TreeMap<>();

    /** The longest turn of each stage. */
    private final LongArrayList longest = new LongArrayList();

    /** Adds the turns that are new. Those that a shard repeats after a takeover count once. */
    public void add(Turns turns) {
        OfShard shard = shards.computeIfAbsent(turns.getShard(), unused -> new OfShard());
        for (int turn = 0; turn < turns.getStagesCount(); turn++) {
            int stage = Math.toIntExact(turns.getStages(turn));
            if (stage > shard.lastStage) {
                shard.lastStage = stage;
                shard.nanos += turns.getCpuNanos(turn);
                while (longest.size() <= stage) {
                    longest.addLong(0);
                }
                longest.setLong(stage, Math.max(longest.getLong(stage), turns.getCpuNanos(turn)));
            }
        }
    }

    public double secondsOf(int shard) {
        return shards.getOrDefault(shard, new OfShard()).nanos / NANOS_PER_SECOND;
    }

    /** Returns the sum over all shards. */
    public double seconds() {
        return shards.values().stream().mapToLong(shard -> shard.nanos).sum() / NANOS_PER_SECOND;
    }

    /** Returns what had to run in sequence. No stage begins until the longest turn of the one before has ended. */
    public double criticalPathSeconds() {
        return Arrays.stream(longest.toLongArray()).sum() / NANOS_PER_SECOND;
    }
}
