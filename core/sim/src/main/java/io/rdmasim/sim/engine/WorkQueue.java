package io.rdmasim.sim.engine;

import java.util.ArrayDeque;
import java.util.function.LongSupplier;

/** Runs work one item at a time, in order. An item takes effect when its service time has passed. */
public final class WorkQueue extends EmbeddedTimer {
    private final ArrayDeque<Runnable> items = new ArrayDeque<>(2);
    private final LongSupplier serviceTime;
    private boolean running;

    public WorkQueue(Clock clock, LongSupplier serviceTime) {
        super(clock);
        this.serviceTime = serviceTime;
    }

    public void add(Runnable work) {
        items.add(work);
        startNext();
    }

    /** Extends the running item by {@code duration}, after which {@code rest} runs. Call it only from an item. */
    public void prolong(long duration, Runnable rest) {
        items.addFirst(rest);
        armTimer(duration);
    }

    /** Tells whether an item is executing, which means that the caller was called from it. */
    public boolean isRunning() {
        return running;
    }

    /** Items waiting or in service. */
    public int length() {
        return items.size();
    }

    @Override
    protected void timerExpired() {
        running = true;
        items.remove().run();
        running = false;
        startNext();
    }

    private void startNext() {
        if (!isTimerArmed() && !items.isEmpty()) {
            armTimer(serviceTime.getAsLong());
        }
    }
}
