package io.rdmasim.sim.host.mad;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.EmbeddedTimer;

/** Sends a MAD again at a fixed interval, until it is cancelled or its retries are spent. */
public final class Resender extends EmbeddedTimer {
    private final Runnable send;
    private final Runnable onTimeout;
    private long interval;
    private int retriesLeft;

    /** Sends the first copy at once. */
    public Resender(Clock clock, long interval, int retries, Runnable send, Runnable onTimeout) {
        super(clock);
        this.send = send;
        this.onTimeout = onTimeout;
        this.interval = interval;
        retriesLeft = retries;

        armTimer(interval);
        send.run();
    }

    /** Restarts the wait, and makes this the interval from now on. */
    public void slowTo(long newInterval) {
        interval = newInterval;
        armTimer(interval);
    }

    public long deadline() {
        return timerDeadline();
    }

    public void cancel() {
        discardTimer();
    }

    @Override
    protected void timerExpired() {
        if (retriesLeft-- == 0) {
            onTimeout.run();
        } else {
            armTimer(interval);
            send.run();
        }
    }
}
