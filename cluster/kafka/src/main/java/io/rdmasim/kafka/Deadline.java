package io.rdmasim.kafka;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A point in wall-clock time. */
public final class Deadline {
    private final long nanos;

    public Deadline(Duration fromNow) {
        nanos = System.nanoTime() + fromNow.toNanos();
    }

    public boolean hasPassed() {
        return System.nanoTime() - nanos >= 0;
    }

    /** Shortens a wait so that it ends at this deadline, at the latest. */
    Duration cap(Duration wait) {
        return Duration.ofNanos(Math.max(0, Math.min(wait.toNanos(), nanos - System.nanoTime())));
    }

    /** Sleeps briefly between two polls. */
    public static void pause() {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
    }
}
