package io.rdmasim.sim.event;

/** When events of a kind are kept. */
public enum Recorded {
    /** In the timeline of every run, and in its digest. These are the notable events. */
    ALWAYS,
    /** In the timeline of a node that is traced. The digest leaves them out, so tracing cannot change it. */
    WHEN_TRACED,
    /** Only in the totals of a shard, for the run's results. */
    IN_TOTALS
}
