package io.rdmasim.sim.engine;

/**
 * A message from one entity to another. It serves as its own event queue entry and is reused from hop to hop, so a hop
 * allocates nothing.
 */
public abstract class Message extends QueueEntry {
    long time;
    long order;
    int destination;
    int port;

    /** Returns the time at which the message reaches its destination. */
    public final long arrival() {
        return time;
    }

    /** Returns the entity that sent the message on this hop. */
    public final int source() {
        return sourceOf(order);
    }

    /** Returns the sender's sequence number, which orders messages that arrive at the same time. */
    public final long sequence() {
        return sequenceOf(order);
    }

    public final int destination() {
        return destination;
    }

    public final int port() {
        return port;
    }

    /** Addresses the message for one hop. */
    public final void address(int source, long sequence, int destination, int port, long arrival) {
        this.order = orderKey(source, sequence);
        this.destination = destination;
        this.port = port;
        this.time = arrival;
    }

    @Override
    final void fire(Entity owner, long key) {
        owner.arrive(this);
    }
}
