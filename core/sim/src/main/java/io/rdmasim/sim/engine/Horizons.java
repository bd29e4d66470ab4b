package io.rdmasim.sim.engine;

import io.rdmasim.api.Time;
import java.util.Arrays;

/** How far each shard may run: to the earliest time at which anything pending anywhere could reach it. */
public final class Horizons {
    /** The least latency along any chain of links. From a shard to itself that is a round trip. */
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

    /** {@code nextTimes} must count messages that have been sent but not yet accepted. */
    public long of(int shard, long[] nextTimes) {
        long horizon = Time.NEVER;
        for (int other = 0; other < distance.length; other++) {
            horizon = Math.min(horizon, Time.plus(nextTimes[other], distance[other][shard]));
        }
        return horizon;
    }

    /** The least latency between any two shards: how far all may run together. */
    public long lookahead() {
        return Arrays.stream(distance).flatMapToLong(Arrays::stream).min().orElse(Time.NEVER);
    }
}
