package io.rdmasim.api;

/**
 * Work that an app has begun. Reporting it lets a hang show in the results. Work that has not ended by the end of the run
 * counts in {@code apps.NAME.unfinished}, and an operation that has stalled counts in {@code
 * apps.NAME.latency.max_s} at its age.
 */
public interface Activity {
    /** Reports that the work is waiting for an operation that began at {@code startedAt}. Of several, give the oldest. */
    void waitsSince(long startedAt);

    /** Reports that no operation is in progress, as between two heartbeats. */
    void rests();

    /** Reports that the work is done, or has been given up. */
    void end();
}
