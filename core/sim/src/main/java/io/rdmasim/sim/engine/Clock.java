package io.rdmasim.sim.engine;

/** An entity's time, for one part of it. Stopping the clock voids all its timers: that is how a process or a kernel dies. */
public final class Clock {
    private final Entity entity;
    private final String owner;
    private boolean stopped;

    /** {@code owner} names its timers for whoever inspects the entity. */
    public Clock(Entity entity, String owner) {
        this.owner = owner;
        this.entity = entity;
    }

    public long now() {
        return entity.now();
    }

    public Timer timer(Runnable onExpiry) {
        return new Timer(this, onExpiry);
    }

    public void after(long delay, Runnable action) {
        timer(action).arm(delay);
    }

    public void stop() {
        stopped = true;
    }

    public boolean isStopped() {
        return stopped;
    }

    String owner() {
        return owner;
    }

    Entity entity() {
        return entity;
    }
}
