package io.rdmasim.sim.engine;

/**
 * The clock of one part of an entity, such as a process or a kernel. Stopping the clock cancels all its timers, which
 * is how a crash is simulated.
 */
public final class Clock {
    /** The entity that holds the time and the queue. */
    private final Entity entity;

    private final String owner;
    private boolean stopped;

    /** Creates a clock. {@code owner} is the name under which its timers are listed when the entity is inspected. */
    public Clock(Entity entity, String owner) {
        this.owner = owner;
        this.entity = entity.leader();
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
