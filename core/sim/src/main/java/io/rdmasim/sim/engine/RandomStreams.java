package io.rdmasim.sim.engine;

import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Derives independent streams from a run's seed. */
public final class RandomStreams {
    /** The owner of streams that belong to the scenario and not to an entity. */
    public static final int SCENARIO = -1;

    private RandomStreams() {}

    public static RandomGenerator of(long seed, int owner, String purpose) {
        return new SplittableRandom(Digest.fold(Digest.fold(Digest.fold(Digest.EMPTY, seed), owner), purpose));
    }
}
