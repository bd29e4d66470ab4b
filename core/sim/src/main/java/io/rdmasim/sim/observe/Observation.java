package io.rdmasim.sim.observe;

import java.util.Comparator;

/** Something that a node did at an instant. */
public sealed interface Observation {
    /** The order of every record. A stable sort by it gives the same sequence however the run was divided. */
    Comparator<Observation> TIMELINE =
            Comparator.comparingLong(Observation::time).thenComparingInt(Observation::node);

    long time();

    int node();

    /** A typed event; the values follow the type's fields. */
    record Occurrence(long time, int node, EventType type, long first, long second, long third) implements Observation {
        public long value(int field) {
            return field == 0 ? first : field == 1 ? second : third;
        }
    }

    /** A packet leaving a host's port, from its LRH to its VCRC. */
    @SuppressWarnings("ArrayRecordComponent") // Written out once, never compared.
    record Frame(long time, int node, byte[] bytes) implements Observation {}
}
