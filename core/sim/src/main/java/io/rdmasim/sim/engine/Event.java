package io.rdmasim.sim.engine;

/** Something due at a point in simulated time. */
abstract class Event {
    /** An order key holds the source in its top bits and the source's counter in these. */
    static final int COUNTER_BITS = 40;

    long time;
    long order;

    abstract void fire(Shard shard);
}
