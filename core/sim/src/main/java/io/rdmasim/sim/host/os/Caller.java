package io.rdmasim.sim.host.os;

import io.rdmasim.api.Time;

/** The software on whose behalf the kernel works: it pays for its calls, and it is told of events. */
public interface Caller {
    void charge(Cost cost);

    /** Draws the time for a step without paying it. */
    long timeFor(Cost cost);

    /** Queues the delivery of an event. */
    void post(Runnable callback);

    /** Queues a delivery without the wake-up cost, for an event that the caller is busy-polling for. */
    void postAwake(Runnable callback);

    /** Counts an action that takes no simulated time, and throws if so many happen at once that the caller must be looping. */
    void spin(String what);

    /** Whether a fault has frozen the caller, which then cannot be blamed for making no progress. */
    boolean isPaused();

    /** Returns since when the caller has worked without a break, or {@link Time#NEVER} if it is idle or that is not known. */
    default long busySince() {
        return Time.NEVER;
    }
}
