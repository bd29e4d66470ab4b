package io.rdmasim.sim.observe;

import io.rdmasim.api.Time;
import java.util.Arrays;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * An amount for each node over time, such as the bytes that it sent. The bins are equally wide, and their width doubles
 * whenever the run outgrows them, so memory is bounded. Every width is a millisecond times a power of two, so the bins of
 * any two histories nest.
 */
public final class NodeHistory {
    /** The finest width: a millisecond, halved as often as it can be. */
    public static final long FINEST = Time.MILLISECOND / 512;

    /** A larger fabric gets fewer bins, so that a history has about this many amounts. */
    private static final int AMOUNTS = 400_000;

    private static final int FEWEST_BINS = 32;
    private static final int MOST_BINS = 128;

    private final int nodes;

    /** The amounts by bin and node. A bin in which all are 0 is left out. */
    private NavigableMap<Integer, long[]> bins = new TreeMap<>();

    private long width = FINEST;

    public NodeHistory(int nodes) {
        this.nodes = nodes;
    }

    public long width() {
        return width;
    }

    /** Returns the bins that hold anything, by number. Each has an amount for every node. */
    public NavigableMap<Integer, long[]> bins() {
        return Collections.unmodifiableNavigableMap(bins);
    }

    /** Widens the bins until they reach beyond {@code time}, and returns the end of the bin that holds that time. */
    public long cover(long time) {
        while (time / width >= Math.min(MOST_BINS, Math.max(FEWEST_BINS, AMOUNTS / nodes))) {
            widenTo(2 * width);
        }
        return Time.plus(time - time % width, width);
    }

    /** Widens the bins until they are at least this wide. */
    public void widenTo(long least) {
        while (width < least) {
            NavigableMap<Integer, long[]> narrow = bins;
            bins = new TreeMap<>();
            width *= 2;
            narrow.forEach((bin, amounts) -> addTo(bin / 2, amounts));
        }
    }

    public void add(int node, long time, long amount) {
        if (amount != 0) {
            cover(time);
            bin((int) (time / width))[node] += amount;
        }
    }

    /** Shares an amount out evenly over an interval, for when it is not known at which times it arose. */
    public void spread(int node, long from, long until, long amount) {
        cover(until - 1);
        long given = 0;
        for (long time = from; time < until && given < amount; time = cover(time)) {
            long due = Math.round((double) amount * (Math.min(until, cover(time)) - from) / (until - from));
            add(node, time, due - given);
            given = due;
        }
    }

    public void addAll(NodeHistory other) {
        widenTo(other.width);
        other.bins.forEach((bin, amounts) -> addTo((int) (bin * other.width / width), amounts));
    }

    private void addTo(int bin, long[] amounts) {
        long[] sums = bin(bin);
        Arrays.setAll(sums, node -> sums[node] + amounts[node]);
    }

    private long[] bin(int bin) {
        return bins.computeIfAbsent(bin, unused -> new long[nodes]);
    }
}
