package io.rdmasim.sim.engine;

import io.rdmasim.api.Time;

/**
 * A one-shot timer. Cancelling or postponing it does not touch the event heap. The old entry stays there until it
 * reaches the top, and is then dropped or reinserted with the new deadline.
 */
public final class Timer extends QueueEntry {
    private static final long NONE = -1;

    private final Clock clock;
    private Runnable onExpiry;
    private long time;
    private long order = NONE;
    private long entryTime;
    private long entryOrder = NONE;

    Timer(Clock clock, Runnable onExpiry) {
        this.clock = clock;
        this.onExpiry = onExpiry;
    }

    /** Sets the timer to expire after {@code delay}, replacing any previous deadline. */
    public void arm(long delay) {
        if (delay < 0) {
            throw new IllegalArgumentException("a timer cannot expire in the past: " + delay + " ps");
        }
        time = Time.plus(clock.now(), delay);
        order = time == Time.NEVER ? NONE : clock.entity().nextOrder();
        if (isArmed() && (entryOrder == NONE || time < entryTime)) {
            enqueue();
        }
    }

    public void cancel() {
        order = NONE;
    }

    /** Cancels the timer for good. Its entry may stay queued for long, and then holds on to nothing else. */
    public void discard() {
        cancel();
        onExpiry = () -> {};
    }

    public boolean isArmed() {
        return order != NONE;
    }

    /** Returns the expiry time, or {@link Time#NEVER} if the timer is not armed or its clock has stopped. */
    public long deadline() {
        return isArmed() && !clock.isStopped() ? time : Time.NEVER;
    }

    String owner() {
        return clock.owner();
    }

    boolean isDue(long entry) {
        return entry == order && !clock.isStopped();
    }

    void entryDropped(long entry) {
        if (entry == entryOrder) {
            entryOrder = NONE;
            if (isArmed() && !clock.isStopped()) {
                enqueue();
            }
        }
    }

    @Override
    void fire(Entity owner, long entry) {
        if (isDue(entry)) {
            order = NONE;
            entryOrder = NONE;
            onExpiry.run();
        } else {
            entryDropped(entry);
        }
    }

    private void enqueue() {
        entryTime = time;
        entryOrder = order;
        clock.entity().enqueue(time, order, this);
    }
}
