package io.rdmasim.sim.observe;

import static io.rdmasim.api.Time.NANOSECOND;

import io.rdmasim.api.Time;
import org.HdrHistogram.Histogram;

/** What the processes of one app reported. */
public final class AppTally {
    /** The latencies of operations in nanoseconds, to three significant digits. */
    public final Histogram latency = new Histogram(3);

    public long bytes;
    public long verifiedBytes;
    public long corrupt;
    public long errors;
    public long firstStart = Time.NEVER;
    public long lastEnd;

    /** How many pieces of work had not ended when the run did. */
    public long unfinished;

    /** The age of the oldest operation that had stalled at the end of the run. */
    public long longestStall;

    public void operation(long startedAt, long endedAt, long size) {
        latency.recordValue((endedAt - startedAt) / NANOSECOND);
        bytes += size;
        firstStart = Math.min(firstStart, startedAt);
        lastEnd = Math.max(lastEnd, endedAt);
    }

    void merge(AppTally other) {
        latency.add(other.latency);
        bytes += other.bytes;
        verifiedBytes += other.verifiedBytes;
        corrupt += other.corrupt;
        errors += other.errors;
        unfinished += other.unfinished;
        longestStall = Math.max(longestStall, other.longestStall);
        firstStart = Math.min(firstStart, other.firstStart);
        lastEnd = Math.max(lastEnd, other.lastEnd);
    }
}
