package io.rdmasim.sim.apps;

import io.rdmasim.api.AppTimer;
import java.util.random.RandomGenerator;

/** The state of one connection's back-off. */
final class Retries {

    private long made;
    private long lastWait;

    /** Arms the timer for the next attempt. Returns false if no attempt is left. */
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
