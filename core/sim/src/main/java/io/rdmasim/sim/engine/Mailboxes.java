package io.rdmasim.sim.engine;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Holds messages until their destination runs. This spares the sender a cache miss on the destination's state, and lets
 * the destination prefetch all its messages together.
 */
final class Mailboxes {
    private static final int SLOTS = 32;

    private final @Nullable Message[] slots;
    private final byte[] counts;

    Mailboxes(int entityCount) {
        slots = new Message[entityCount * SLOTS];
        counts = new byte[entityCount];
    }

    /** Stores a message, and returns whether the entity's mailbox is now full. */
    boolean put(int entity, Message message) {
        slots[entity * SLOTS + counts[entity]] = message;
        return ++counts[entity] == SLOTS;
    }

    int count(int entity) {
        return counts[entity];
    }

    /** Hands an entity its messages, in the order in which they were stored. */
    void empty(Entity entity) {
        int first = entity.id() * SLOTS;
        for (int slot = first; slot < first + counts[entity.id()]; slot++) {
            entity.expect(requireNonNull(slots[slot]));
            slots[slot] = null;
        }
        counts[entity.id()] = 0;
    }

    /** See {@link Entity#prefetch}. */
    int prefetch(int entity) {
        int sum = 0;
        for (int slot = entity * SLOTS; slot < entity * SLOTS + counts[entity]; slot++) {
            sum += requireNonNull(slots[slot]).prefetch();
        }
        return sum;
    }
}
