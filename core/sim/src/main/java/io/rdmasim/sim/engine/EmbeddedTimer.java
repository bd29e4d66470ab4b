package io.rdmasim.sim.engine;

import io.rdmasim.api.Time;

/**
 * A one-shot timer that is part of its owner, as a timer_list is in Linux. Its expiry then reads no other object, which
 * matters to what runs for every packet. Other code uses a {@link Timer}.
 *
 * <p>Cancelling or postponing a timer only writes its fields. Its old entry stays queued until it comes due, and is then
 * dropped or queued again with the new deadline.
 */
public abstract class EmbeddedTimer extends QueueEntry {
    private static final long NONE = -1;

    /** While the entry is in the {@link Calendar}, {@link #entryOrder} is this number minus its place in its slot. */
    private static final long PARKED = -2;

    protected final Clock clock;

    // The deadline, and the order key that decides among events at that instant.
    private long time;
    private long order = NONE;

    // The same for the queued entry, which may be earlier.
    private long entryTime;
    private long entryOrder = NONE;

    protected EmbeddedTimer(Clock clock) {
        this.clock = clock;
    }

    protected abstract void timerExpired();

    /** Sets the timer to expire after {@code delay}, replacing any previous deadline. */
    protected final void armTimer(long delay) {
        if (delay < 0) {
            throw new IllegalArgumentException("a timer cannot expire in the past: " + delay + " ps");
        }
        time = Time.plus(clock.now(), delay);
        order = time == Time.NEVER ? NONE : clock.entity().nextOrder();
        if (isTimerArmed() && (entryOrder == NONE || time < entryTime)) {
            unpark();
            enqueue(clock.entity().reach());
        }
    }

    protected final void cancelTimer() {
        order = NONE;
    }

    /** Cancels a timer that is not needed again, so that a distant entry does not keep its owner in memory. */
    protected final void discardTimer() {
        cancelTimer();
        unpark();
    }

    protected final boolean isTimerArmed() {
        return order != NONE;
    }

    /** Returns the expiry time, or {@link Time#NEVER} if the timer is not armed or its clock has stopped. */
    protected final long timerDeadline() {
        return isTimerArmed() && !clock.isStopped() ? time : Time.NEVER;
    }

    final boolean isDue(long entry) {
        return entry == order && !clock.isStopped();
    }

    final void entryDropped(long entry) {
        if (entry == entryOrder) {
            requeue(clock.entity().reach());
        }
    }

    /** Tells the timer that the calendar has given out the slot which begins at {@code slot}. */
    final void slotOpened(long slot) {
        requeue(slot);
    }

    @Override
    final void fire(Entity owner, long entry) {
        if (isDue(entry)) {
            order = NONE;
            entryOrder = NONE;
            timerExpired();
        } else {
            entryDropped(entry);
        }
    }

    private void unpark() {
        if (entryOrder <= PARKED) {
            clock.entity().calendar().remove(entryTime, (int) (PARKED - entryOrder));
            entryOrder = NONE;
        }
    }

    private void requeue(long near) {
        entryOrder = NONE;
        if (timerDeadline() != Time.NEVER) {
            enqueue(near);
        }
    }

    /** Puts the timer into the calendar if its slot there begins after {@code near}, and else into its entity's queue. */
    private void enqueue(long near) {
        long slot = Calendar.slotOf(time);
        if (slot > near) {
            entryTime = slot;
            entryOrder = PARKED - clock.entity().calendar().add(slot, this);
        } else {
            entryTime = time;
            entryOrder = order;
            clock.entity().enqueue(time, order, this);
        }
    }
}
