package io.rdmasim.sim.observe;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;

/**
 * The widths of the intervals into which a run's series divide time. The width grows with the time that has to be covered.
 * Each width is a multiple of all narrower ones, so narrow intervals merge exactly into wide ones.
 */
public final class Resolution {
    /** How many intervals cover a short run. */
    public static final int USUAL_INTERVALS = 2_000;

    /** How many intervals cover a run of any length. */
    public static final int MOST_INTERVALS = 100_000;

    /** A stall of 100 ms covers at least one whole interval of this width, so a long run keeps it while it can. */
    private static final long KEPT_WIDTH = 50 * MILLISECOND;

    private Resolution() {}

    /** Returns the width that covers the times up to {@code time} in at most {@code mostIntervals}: 1 us, 5 us, 10 us and so on. */
    public static long widthAt(long time, int mostIntervals) {
        long width = MICROSECOND;
        for (int factor = 5;
                time / width >= (width < KEPT_WIDTH ? USUAL_INTERVALS : mostIntervals);
                factor = 10 / factor) {
            width *= factor;
        }
        return width;
    }
}
