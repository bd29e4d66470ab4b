package io.rdmasim.sim.engine;

import java.util.random.RandomGenerator;

/** A host or a switch. Entities share no state and touch only through messages. */
public abstract class Entity {
    private final int id;
    private final Shard shard;
    private final long seed;
    private long counter;

    protected Entity(int id, Shard shard, long seed) {
        this.id = id;
        this.shard = shard;
        this.seed = seed;
        shard.add(id, this);
    }

    protected abstract void receive(Message message);

    public final int id() {
        return id;
    }

    public final long now() {
        return shard.now();
    }

    /** A random stream for one purpose, so that one more draw in one place reshuffles nothing else. */
    public final RandomGenerator random(String purpose) {
        return RandomStreams.of(seed, id, purpose);
    }

    public final void send(Message message, int destination, int port, long arrival) {
        message.address(id, counter++, destination, port, arrival);
        shard.post(message);
    }

    final Shard shard() {
        return shard;
    }

    final long nextOrder() {
        return orderKey(id, counter++);
    }

    /** Source 0 is kept for the scenario's own steps. */
    static long orderKey(int entity, long sequence) {
        return ((entity + 1L) << Event.COUNTER_BITS) | sequence;
    }
}
