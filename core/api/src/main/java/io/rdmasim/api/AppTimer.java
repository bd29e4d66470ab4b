package io.rdmasim.api;

/** A one-shot timer that is cheap to re-arm. */
public interface AppTimer {
    /**
     * Has the timer expire after {@code delay} picoseconds, in place of any earlier deadline. {@link Time#NEVER}
     * disarms it.
     *
     * @throws IllegalArgumentException if the delay is negative
     */
    void arm(long delay);

    /** Disarms the timer. Its callback does not run, even if it has expired and is waiting for its turn. */
    void cancel();
}
