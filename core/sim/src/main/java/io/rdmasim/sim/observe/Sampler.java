package io.rdmasim.sim.observe;

import io.rdmasim.api.Time;
import java.util.ArrayList;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.agrona.collections.Long2LongHashMap;
import org.jspecify.annotations.Nullable;

/** Gathers the samples of one shard until they are drained. */
public final class Sampler {
    private final NavigableMap<Integer, Intervals> apps = new TreeMap<>();
    private final Long2LongHashMap longestWaits = new Long2LongHashMap(0);

    /** Returns the samples since the last call. */
    public Samples drain() {
        Samples drained = new Samples(new ArrayList<>(), new TreeMap<>());
        longestWaits.forEachLong((node, wait) -> drained.longestWaits().put((int) node, wait));
        longestWaits.clear();
        for (Intervals app : apps.values()) {
            drained.intervals().addAll(app.samples.values());
            app.samples.clear();
            app.recent = null;
        }
        return drained;
    }

    Intervals of(int app) {
        return apps.computeIfAbsent(app, Intervals::new);
    }

    void waitedLonger(int node, long wait) {
        longestWaits.put(node, Math.max(wait, longestWaits.get(node)));
    }

    /** The samples of one app. */
    static final class Intervals {
        private final int app;
        private final NavigableMap<Long, Sample> samples = new TreeMap<>();

        /** Nearly every operation ends in the same interval as the one before it, and so needs no lookup. */
        private @Nullable Sample recent;

        private long recentEnd;

        private Intervals(int app) {
            this.app = app;
        }

        Sample at(long time) {
            if (recent == null || time < recent.time || time >= recentEnd) {
                long width = Resolution.widthAt(time, Resolution.MOST_INTERVALS);
                recent = samples.computeIfAbsent(time - time % width, start -> new Sample(app, start));
                recentEnd = Time.plus(recent.time, width);
            }
            return recent;
        }
    }
}
