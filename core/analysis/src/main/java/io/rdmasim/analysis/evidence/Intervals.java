package io.rdmasim.analysis.evidence;

import java.util.ArrayList;
import java.util.List;

/** The intervals between repeats of something, and the timer that they imply. */
public final class Intervals {
    private static final int MAX_KEPT = 256;
    private static final long TIMEOUT_UNIT_NANOS = 4096;

    /** A kernel's timer counts ticks, so it can fire a little before the time that was asked for. */
    private static final double EARLY = 1.04;

    private final List<Long> kept = new ArrayList<>();

    public void add(long nanos) {
        if (kept.size() < MAX_KEPT) {
            kept.add(Math.max(0, nanos));
        }
    }

    public boolean isEmpty() {
        return kept.isEmpty();
    }

    public long median() {
        return kept.isEmpty() ? 0 : kept.stream().sorted().toList().get(kept.size() / 2);
    }

    /** Tells whether there are several intervals, and four in five are within a tenth of the median. */
    public boolean isRegular() {
        long median = median();
        return kept.size() >= 3
                && kept.stream()
                                        .filter(nanos -> Math.abs(nanos - median) <= median / 10)
                                        .count()
                                * 5
                        >= kept.size() * 4L;
    }

    /** Returns the largest value of a QP's {@code timeout} that could have expired in the median interval. */
    public int impliedTimeout() {
        int exponent = 1;
        while (exponent < 31 && timeoutNanos(exponent + 1) <= median() * EARLY) {
            exponent++;
        }
        return exponent;
    }

    /** Returns the time that an InfiniBand timeout stands for: 4.096 us times 2 to its power. */
    public static long timeoutNanos(int exponent) {
        return TIMEOUT_UNIT_NANOS << exponent;
    }

    /** Formats a timeout with its time, as in "14 (67.1 ms)". */
    public static String timeout(int exponent) {
        return exponent + " (" + Words.span(timeoutNanos(exponent)) + ")";
    }
}
