package io.rdmasim.local.replay;

import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.wire.Frame;
import java.util.Optional;

/** Compares a replay with the record, and keeps the first difference. */
interface Verifier extends AutoCloseable {
    /** A difference, and when it arose. */
    record Divergence(long time, String text) {}

    default void sent(Frame frame) {}

    /** In the order of time. */
    default void observed(Event event) {}

    boolean hasDiverged();

    /** Every event before this time has run. Looks for what the record has and the replay lacks. */
    Optional<Divergence> conclude(long until);

    /** How many packets or events agreed. */
    long compared();

    @Override
    void close();
}
