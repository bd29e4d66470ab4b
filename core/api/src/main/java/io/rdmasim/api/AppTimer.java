package io.rdmasim.api;

/** A one-shot timer that is cheap to re-arm. */
public interface AppTimer {
    /** Replaces any earlier deadline. */
    void arm(long delay);

    void cancel();
}
