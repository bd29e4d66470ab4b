package io.rdmasim.sim.apps;

import io.rdmasim.api.AppTimer;
import java.util.random.RandomGenerator;

/** One connection's place in its back-off. */
final class Retries {

    private long made;
    private long lastWait;

    /** Arms the timer for the next attempt. False if none is allowed. */
    boolean schedule(AppTimer timer, Backoff backoff, RandomGenerator random) {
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
