package io.rdmasim.local.replay;

import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.wire.Frame;
import java.util.Optional;

/** Compares a replay with the record, and keeps the first difference. */
interface Verifier extends AutoCloseable {
    /** A difference, and when it arose. */
    record Divergence(long time, String text) {}

    default void sent(Frame frame) {}

    /** Receives the replay's events, in the order of time. */
    default void observed(Event event) {}

    boolean hasDiverged();

    /**
     * Looks for anything that the record has and the replay lacks, and returns the first difference. Every event before
     * {@code until} must have run.
     */
    Optional<Divergence> conclude(long until);

    /** Returns how many packets or events agreed. */
    long compared();

    @Override
    void close();
}
