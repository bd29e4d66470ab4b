package io.rdmasim.sim.host;

import io.rdmasim.api.Activity;
import io.rdmasim.api.Time;
import io.rdmasim.sim.host.verbs.WorkQueues;
import io.rdmasim.sim.observe.AppTally;
import java.util.LinkedHashSet;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.stream.LongStream;

/** The work that one app on one host has declared since it last started. */
final class Activities {
    private final Set<Entry> entries = new LinkedHashSet<>();

    Activity begin(boolean hasEnd) {
        Entry entry = new Entry(hasEnd);
        entries.add(entry);
        return entry;
    }

    /** A job that dies with its process stays unfinished, but waits for nothing. */
    void processExited() {
        entries.forEach(Entry::rests);
    }

    /** The new process begins its work anew. */
    void processStarted() {
        entries.clear();
    }

    /**
     * Adds what is unfinished at {@code time}. An app need declare nothing, so its stalled queue pairs count too. They
     * are as a rule the same work, so it is the larger count that stands.
     */
    void report(long time, LongStream stalledQps, AppTally totals) {
        LongSummaryStatistics stalls = stalledQps.summaryStatistics();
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
            // The rates take in the time in which nothing arrived.
            totals.lastEnd = time;
        }
    }

    private final class Entry implements Activity {
        private final boolean hasEnd;
        private long waitingSince = Time.NEVER;

        Entry(boolean hasEnd) {
            this.hasEnd = hasEnd;
        }

        @Override
        public void waitsSince(long startedAt) {
            waitingSince = startedAt;
        }

        @Override
        public void rests() {
            waitingSince = Time.NEVER;
        }

        @Override
        public void end() {
            entries.remove(this);
        }
    }
}
