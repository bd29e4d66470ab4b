package io.rdmasim.sim.engine;

/** Something due at a point in simulated time. */
abstract class Event {
    /** An order key holds the source in its top bits and the source's counter in these. */
    private static final int COUNTER_BITS = 40;

    long time;
    long order;

    abstract void fire(Entity owner);

    /** The keys below those of entity 0 are kept for the scenario's own steps. */
    static long orderKey(int source, long sequence) {
        return ((source + 1L) << COUNTER_BITS) | sequence;
    }

    static boolean before(long time, long order, long otherTime, long otherOrder) {
        return time < otherTime || (time == otherTime && order < otherOrder);
    }

    static int sourceOf(long order) {
        return (int) (order >>> COUNTER_BITS) - 1;
    }

    static long sequenceOf(long order) {
        return order & ((1L << COUNTER_BITS) - 1);
    }
}
