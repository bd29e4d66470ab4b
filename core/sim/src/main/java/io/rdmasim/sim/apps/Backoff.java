package io.rdmasim.sim.apps;

import java.util.random.RandomGenerator;

/**
 * When to try again after a loss or a failed attempt.
 *
 * @param spread for {@link Jitter#PROPORTIONAL}, the fraction by which a wait may be shorter or longer
 * @param attempts how many retries in a row are allowed
 */
public record Backoff(long delay, double factor, long maxDelay, Jitter jitter, double spread, long attempts) {
    public static final Backoff NONE = new Backoff(0, 1, 0, Jitter.PROPORTIONAL, 0, 0);

    /** How waits are spread out. */
    public enum Jitter {
        PROPORTIONAL,
        /** The wait is anywhere from 0 to its full length. */
        FULL,
        /** The wait is anywhere from the first delay to three times the last wait. */
        DECORRELATED
    }

    /** Returns the wait before retry number {@code retry}, counted from 0. */
    public long waitBefore(long retry, long lastWait, RandomGenerator random) {
        double plain = delay == 0 ? 0 : Math.min((double) maxDelay, delay * StrictMath.pow(factor, (double) retry));
        double draw = random.nextDouble();
        return (long)
                switch (jitter) {
                    case PROPORTIONAL -> plain * (1 + spread * (2 * draw - 1));
                    case FULL -> plain * draw;
                    case DECORRELATED ->
                        Math.min((double) maxDelay, delay + draw * (3.0 * (retry == 0 ? delay : lastWait) - delay));
                };
    }
}
