package io.rdmasim.sim.engine;

import io.rdmasim.api.Time;

/** A one-shot timer that runs a callback. */
public final class Timer extends EmbeddedTimer {
    private final Runnable onExpiry;

    Timer(Clock clock, Runnable onExpiry) {
        super(clock);
        this.onExpiry = onExpiry;
    }

    /** Sets the timer to expire after {@code delay}, replacing any previous deadline. */
    public void arm(long delay) {
        armTimer(delay);
    }

    public void cancel() {
        cancelTimer();
    }

    /** Cancels a timer that is not needed again, so that a distant entry does not keep its callback in memory. */
    public void discard() {
        discardTimer();
    }

    public boolean isArmed() {
        return isTimerArmed();
    }

    /** Returns the expiry time, or {@link Time#NEVER} if the timer is not armed or its clock has stopped. */
    public long deadline() {
        return timerDeadline();
    }

    @Override
    protected void timerExpired() {
        onExpiry.run();
    }
}
