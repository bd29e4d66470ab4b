package io.rdmasim.api;

/**
 * Work that an app has in hand. Telling the run of it lets a hang show in the results: what has not ended when the run
 * does counts in {@code apps.NAME.unfinished}, and an operation that has stalled counts in {@code
 * apps.NAME.latency.max_s} at its age.
 */
public interface Activity {
    /** It is waiting for an operation that began at {@code startedAt}. Of several, give the oldest. */
    void waitsSince(long startedAt);

    /** It has no operation in progress, as between two heartbeats. */
    void rests();

    /** It is done, or has been given up. */
    void end();
}
