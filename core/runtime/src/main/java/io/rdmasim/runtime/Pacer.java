package io.rdmasim.runtime;

import static io.rdmasim.api.Time.NANOSECOND;

import java.time.Duration;

/** Keeps simulated time from running ahead of the wall clock by more than a factor. */
public final class Pacer {
    private final double pace;
    private final long origin;
    private final long startedAt = System.nanoTime();

    /** {@code pace} is in simulated seconds per second; 0 sets no limit. */
    public Pacer(double pace) {
        this(pace, 0);
    }

    /** Creates a pacer for a run that is now at the simulated time {@code origin}. */
    public Pacer(double pace, long origin) {
        this.pace = pace;
        this.origin = origin;
    }

    /** Returns how long to wait before the run may advance to this simulated time. */
    public Duration waitFor(long time) {
        long nanos = pace == 0 ? 0 : (long) ((time - origin) / (pace * NANOSECOND)) - (System.nanoTime() - startedAt);
        return Duration.ofNanos(Math.max(0, nanos));
    }
}
