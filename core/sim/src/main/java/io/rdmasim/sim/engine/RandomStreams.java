package io.rdmasim.sim.engine;

import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Derives independent streams from a run's seed. */
public final class RandomStreams {
    /** The owner of streams that belong to the scenario and not to an entity. */
    public static final int SCENARIO = -1;

    /** What SplittableRandom adds to its state for each draw. */
    private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;

    private RandomStreams() {}

    public static RandomGenerator of(long seed, int owner, String purpose) {
        return new SplittableRandom(seedOf(seed, owner, purpose));
    }

    /**
     * Draws from a stream that is kept as one element of an array, and that began as {@link Entity#seedOf}. This is
     * SplitMix64, so it gives the numbers of {@link #of} without an object for each stream.
     */
    public static double nextDouble(long[] states, int index) {
        states[index] += GOLDEN_GAMMA;
        long bits = states[index];
        bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
        return ((bits ^ (bits >>> 31)) >>> 11) * 0x1.0p-53;
    }

    static long seedOf(long seed, int owner, String purpose) {
        return Digest.fold(Digest.fold(Digest.fold(Digest.EMPTY, seed), owner), purpose);
    }
}
