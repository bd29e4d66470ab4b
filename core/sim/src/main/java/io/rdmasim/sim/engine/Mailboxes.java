package io.rdmasim.sim.engine;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Holds messages until their destination runs, which spares the sender a cache miss on the destination's queue. The
 * keys are kept beside the messages, so that queueing them does not read the messages either.
 */
final class Mailboxes {
    private static final int SLOTS = 16;

    private final @Nullable Message[] messages;
    private final long[] keys;
    private final byte[] counts;

    Mailboxes(int entityCount) {
        messages = new Message[entityCount * SLOTS];
        keys = new long[2 * entityCount * SLOTS];
        counts = new byte[entityCount];
    }

    /** Stores a message, and returns whether the entity's mailbox is now full. */
    boolean put(int entity, Message message) {
        int slot = entity * SLOTS + counts[entity];
        messages[slot] = message;
        keys[2 * slot] = message.time;
        keys[2 * slot + 1] = message.order;
        return ++counts[entity] == SLOTS;
    }

    /** Moves an entity's messages to its queue. */
    void empty(int entity, Entity owner) {
        for (int slot = entity * SLOTS, end = slot + counts[entity]; slot < end; slot++) {
            owner.enqueue(keys[2 * slot], keys[2 * slot + 1], requireNonNull(messages[slot]));
            messages[slot] = null;
        }
        counts[entity] = 0;
    }
}
