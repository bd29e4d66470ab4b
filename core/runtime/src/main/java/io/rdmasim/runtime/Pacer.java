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

    /** For a run that stands at the simulated time {@code origin} now. */
    public Pacer(double pace, long origin) {
        this.pace = pace;
        this.origin = origin;
    }

    /** How long to wait before the run may stand at this simulated time. */
    public Duration waitFor(long time) {
        long nanos = pace == 0 ? 0 : (long) ((time - origin) / (pace * NANOSECOND)) - (System.nanoTime() - startedAt);
        return Duration.ofNanos(Math.max(0, nanos));
    }
}
