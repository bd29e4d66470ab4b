package io.rdmasim.sim.engine;

import io.rdmasim.api.Time;

/**
 * A one-shot timer. Cancelling it or pushing it back only writes fields: its old heap entry stays, and is dropped or
 * moved on when it surfaces.
 */
public final class Timer extends Event {
    private static final long NONE = -1;

    private final Clock clock;
    private final Runnable onExpiry;
    private long entryTime;
    private long entryOrder = NONE;

    Timer(Clock clock, Runnable onExpiry) {
        this.clock = clock;
        this.onExpiry = onExpiry;
        order = NONE;
    }

    /** Replaces any earlier deadline. */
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

    public boolean isArmed() {
        return order != NONE;
    }

    /** {@link Time#NEVER} unless it will expire. */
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
    void fire(Entity owner) {
        order = NONE;
        entryOrder = NONE;
        onExpiry.run();
    }

    private void enqueue() {
        entryTime = time;
        entryOrder = order;
        clock.entity().enqueue(this);
    }
}
