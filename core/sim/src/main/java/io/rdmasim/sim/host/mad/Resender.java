package io.rdmasim.sim.host.mad;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;

/** Sends a MAD again at a fixed interval, until it is cancelled or its retries are spent. */
public final class Resender {
    private final Runnable send;
    private final Runnable onTimeout;
    private final Timer timer;
    private long interval;
    private int retriesLeft;

    /** Sends the first copy at once. */
    public Resender(Clock clock, long interval, int retries, Runnable send, Runnable onTimeout) {
        this.send = send;
        this.onTimeout = onTimeout;
        this.interval = interval;
        retriesLeft = retries;
        timer = clock.timer(this::expired);
        timer.arm(interval);
        send.run();
    }

    /** Restarts the wait, and makes this the interval from now on. */
    public void slowTo(long newInterval) {
        interval = newInterval;
        timer.arm(interval);
    }

    public long deadline() {
        return timer.deadline();
    }

    public void cancel() {
        timer.discard();
    }

    private void expired() {
        if (retriesLeft-- == 0) {
            onTimeout.run();
        } else {
            timer.arm(interval);
            send.run();
        }
    }
}
