package io.rdmasim.sim.observe;

import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.wire.DropReason;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Collects what the nodes of one shard report. The frequent counters are array slots. */
@SuppressWarnings("EnumOrdinal") // The ordinals index arrays that never leave this class.
public final class Observer {
    private final Detail detail;
    private final Tally tally = new Tally();
    private final Sampler sampler = new Sampler();
    private final AppWatch apps = new AppWatch(this::record);
    private final long[] counters = new long[Counter.values().length];
    private final long[] drops = new long[DropReason.values().length];
    private final long[] completions = new long[WcStatus.values().length];
    private final long[] peaks =
            LongStream.generate(() -> -1).limit(Peak.values().length).toArray();
    private List<Observation> observations = new ArrayList<>();

    public Observer(Detail detail) {
        this.detail = detail;
    }

    public Tally tally() {
        return tally;
    }

    public Sampler sampler() {
        return sampler;
    }

    public void add(Counter counter, long amount) {
        counters[counter.ordinal()] += amount;
    }

    public void reached(Peak peak, long value) {
        peaks[peak.ordinal()] = Math.max(peaks[peak.ordinal()], value);
    }

    public void dropped(DropReason reason) {
        drops[reason.ordinal()]++;
    }

    public void completed(WcStatus status) {
        completions[status.ordinal()]++;
    }

    /** How many observations {@link #drain} would give. */
    public int pending() {
        return observations.size();
    }

    /** The observations since the last call, in timeline order. */
    public List<Observation> drain() {
        if (observations.isEmpty()) {
            return List.of();
        }
        List<Observation> drained = observations;
        observations = new ArrayList<>();
        drained.sort(Observation.TIMELINE);
        return drained;
    }

    /** A copy of the totals so far. */
    public Tally totals() {
        Tally totals = counters();
        totals.merge(tally);
        return totals;
    }

    /** Returns only the plain counters and peaks. Unlike {@link #totals}, its cost does not grow with the run. */
    public Tally counters() {
        Tally totals = new Tally();
        for (Counter counter : Counter.values()) {
            totals.add(counter.metric(), counters[counter.ordinal()]);
        }
        for (DropReason reason : DropReason.values()) {
            totals.add(reason.metric(), drops[reason.ordinal()]);
        }
        for (WcStatus status : WcStatus.values()) {
            totals.add("wc." + status, completions[status.ordinal()]);
        }
        for (Peak peak : Peak.values()) {
            if (peaks[peak.ordinal()] >= 0) {
                totals.peak(peak.metric(), peaks[peak.ordinal()]);
            }
        }
        return totals;
    }

    public AppWatch apps() {
        return apps;
    }

    Detail detail() {
        return detail;
    }

    void record(Observation observation) {
        observations.add(observation);
    }
}
