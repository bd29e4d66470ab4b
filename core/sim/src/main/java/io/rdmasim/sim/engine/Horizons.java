package io.rdmasim.sim.engine;

import io.rdmasim.api.Time;
import java.util.Arrays;

/**
 * Computes each shard's horizon: the earliest time at which a message caused by any pending event could reach it from
 * another shard. The shard can safely run up to that time.
 */
public final class Horizons {
    /** The least latency from one shard to another over any path. From a shard to itself it is a round trip. */
    private final long[][] distance;

    /** {@code latency[a][b]} is the least latency of a link between two shards, or {@link Time#NEVER}. */
    public Horizons(long[][] latency) {
        distance = Arrays.stream(latency).map(long[]::clone).toArray(long[][]::new);
        for (int via = 0; via < distance.length; via++) {
            for (long[] from : distance) {
                for (int to = 0; to < distance.length; to++) {
                    from[to] = Math.min(from[to], Time.plus(from[via], distance[via][to]));
                }
            }
        }
    }

    /**
     * Returns a shard's horizon. {@code nextTimes} holds each shard's next event time, and must include messages that
     * have been sent but not yet accepted.
     */
    public long of(int shard, long[] nextTimes) {
        long horizon = Time.NEVER;
        for (int other = 0; other < distance.length; other++) {
            horizon = Math.min(horizon, Time.plus(nextTimes[other], distance[other][shard]));
        }
        return horizon;
    }

    /**
     * Returns the least latency between any two shards, which is how far all shards can safely advance in one round.
     */
    public long lookahead() {
        return Arrays.stream(distance).flatMapToLong(Arrays::stream).min().orElse(Time.NEVER);
    }
}
