package io.rdmasim.sim.observe;

import static io.rdmasim.api.Time.NANOSECOND;

/** Adds what one app does on one host to its shard's samples. */
public final class Meter {
    private final Recorder recorder;
    private final Sampler.Intervals intervals;
    private final long stall;
    private long longestWait;

    /** {@code app} is the app's place in the scenario's list. A wait of {@code stall} or more is a stall. */
    public Meter(Recorder recorder, int app, long stall) {
        this.recorder = recorder;
        this.stall = stall;
        intervals = recorder.observer().sampler().of(app);
    }

    /** Records an operation that has just succeeded. */
    public void succeeded(long startedAt, long bytes) {
        long now = recorder.now();
        Sample sample = intervals.at(now);
        sample.operations++;
        sample.bytes += bytes;
        sample.latencySumNs += (now - startedAt) / NANOSECOND;
        sample.longestLatency = Math.max(sample.longestLatency, now - startedAt);
        waited(startedAt);
    }

    /** Counts a real program's work request that has just completed with an error. */
    public void failed() {
        intervals.at(recorder.now()).errors++;
    }

    /** Records that something has waited from {@code since} until now. It does no harm to record one wait twice. */
    public void waited(long since) {
        long now = recorder.now();
        // The time comes from a user's app, which may give one outside the run.
        long start = Math.max(0, since);
        long wait = now - start;
        if (wait <= 0) {
            return;
        }
        Sample ended = intervals.at(now);
        ended.longestWait = Math.max(ended.longestWait, wait);
        ended.waitedSince = Math.min(ended.waitedSince, start);
        Sample onset = wait <= stall ? ended : intervals.at(start + stall);
        onset.longestOnset = Math.max(onset.longestOnset, wait);
        if (wait > longestWait) {
            longestWait = wait;
            recorder.observer().sampler().waitedLonger(recorder.node(), wait);
        }
    }
}
