package io.rdmasim.sim.engine;

/** An entry in the queue of an entity: a message, a timer, a port that comes free or a step of the scenario. */
abstract class QueueEntry {
    /** The number of low bits of an order key that hold the source's counter. The high bits hold the source. */
    private static final int COUNTER_BITS = 40;

    /** Runs the entry, which was queued under the key {@code order}. */
    abstract void fire(Entity owner, long order);

    /** Reads a field from the last cache line that the entry needs when it runs. See {@link TurnQueue#preload}. */
    protected int preload() {
        return 0;
    }

    /**
     * Returns the key that orders simultaneous entries. Keys below those of entity 0 are reserved for scenario steps.
     */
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
