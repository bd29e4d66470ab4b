package io.rdmasim.sim.host;

import io.rdmasim.api.Activity;
import io.rdmasim.api.Time;
import io.rdmasim.sim.host.verbs.WorkQueues;
import io.rdmasim.sim.observe.AppTally;
import io.rdmasim.sim.observe.Meter;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;

/** The work that one app on one host has declared since it last started. */
final class Activities {
    /** Work that has ended is removed in bulk, once it is half of the list. */
    private final List<Entry> entries = new ArrayList<>();

    private int ended;
    private final Meter meter;

    Activities(Meter meter) {
        this.meter = meter;
    }

    Activity begin(boolean hasEnd) {
        Entry entry = new Entry(hasEnd);
        entries.add(entry);
        return entry;
    }

    /** Marks all work as no longer waiting. A job whose process has exited is unfinished, but is not stalled. */
    void processExited() {
        entries.forEach(Entry::rests);
    }

    /** Adds the waits that the end of the run cuts short to the samples. */
    void runEnds() {
        removeEnded();
        entries.forEach(entry -> meter.waited(entry.waitingSince));
    }

    /** Forgets the work of the previous process, because the new one starts again. */
    void processStarted() {
        entries.clear();
    }

    /**
     * Adds the work that is unfinished at {@code time} to the totals. An app need not declare its work, so its stalled
     * QPs count too. Both usually stand for the same work, so the larger count is used and not the sum.
     */
    void report(long time, LongStream stalledQps, AppTally totals) {
        LongSummaryStatistics stalls = stalledQps.summaryStatistics();
        removeEnded();
        long unfinished = 0;
        long longest = Math.max(0, stalls.getMax());
        for (Entry entry : entries) {
            long waited = entry.waitingSince == Time.NEVER ? 0 : time - entry.waitingSince;
            boolean stalled = waited >= WorkQueues.STALL;
            unfinished += stalled || entry.hasEnd ? 1 : 0;
            longest = Math.max(longest, stalled ? waited : 0);
        }
        totals.unfinished += Math.max(unfinished, stalls.getCount());
        if (longest > 0) {
            totals.longestStall = Math.max(totals.longestStall, longest);
            // Rates are measured up to now, so that they include the stall.
            totals.lastEnd = time;
        }
    }

    /** Returns since when each piece of unfinished work has been idle. {@code lastDone} is for work that has not said. */
    LongStream unfinished(long time, long lastDone) {
        removeEnded();
        return entries.stream()
                .filter(entry -> entry.hasEnd || time - entry.waitingSince >= WorkQueues.STALL)
                .mapToLong(entry -> entry.waitingSince == Time.NEVER ? lastDone : entry.waitingSince);
    }

    private void removeEnded() {
        entries.removeIf(entry -> entry.over);
        ended = 0;
    }

    private final class Entry implements Activity {
        private final boolean hasEnd;
        private long waitingSince = Time.NEVER;
        private boolean over;

        Entry(boolean hasEnd) {
            this.hasEnd = hasEnd;
        }

        @Override
        public void waitsSince(long startedAt) {
            if (startedAt != waitingSince) {
                meter.waited(waitingSince);
                waitingSince = startedAt;
            }
        }

        @Override
        public void rests() {
            waitsSince(Time.NEVER);
        }

        @Override
        public void end() {
            rests();
            over = true;
            if (++ended > entries.size() / 2) {
                removeEnded();
            }
        }
    }
}
