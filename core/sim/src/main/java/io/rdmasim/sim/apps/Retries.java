package io.rdmasim.sim.apps;

import io.rdmasim.api.AppTimer;
import java.util.random.RandomGenerator;

/** One connection's place in its back-off. */
final class Retries {
    private final Backoff backoff;
    private long made;
    private long lastWait;

    Retries(Backoff backoff) {
        this.backoff = backoff;
    }

    /** Arms the timer for the next attempt. False if none is allowed. */
    boolean schedule(AppTimer timer, RandomGenerator random) {
        if (made >= backoff.attempts()) {
            return false;
        }
        lastWait = backoff.waitBefore(made++, lastWait, random);
        timer.arm(lastWait);
        return true;
    }

    void reset() {
        made = 0;
    }
}
