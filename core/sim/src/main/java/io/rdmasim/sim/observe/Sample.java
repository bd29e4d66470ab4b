package io.rdmasim.sim.observe;

import io.rdmasim.api.Time;

/**
 * What one app did in one interval of time, on the hosts of one shard. A <i>wait</i> is the time that an operation took,
 * whether it succeeded, failed or was still in progress at the end of the run. Samples of the same interval merge exactly, in
 * any order.
 */
public final class Sample {
    /** The app's place in the scenario's list. */
    public final int app;

    /** When the interval begins. */
    public final long time;

    public long operations;
    public long bytes;

    /** The work requests of real programs that completed with an error. Other apps count their errors by events. */
    public long errors;

    /** The operations' latencies in nanoseconds, since their sum in picoseconds could overflow. */
    public long latencySumNs;

    public long longestLatency;

    /** The longest of the waits that ended in the interval, and the earliest of their beginnings. */
    public long longestWait;

    public long waitedSince = Time.NEVER;

    /** The longest of the waits that became a stall in the interval, or that ended in it before they did. */
    public long longestOnset;

    public Sample(int app, long time) {
        this.app = app;
        this.time = time;
    }
}
