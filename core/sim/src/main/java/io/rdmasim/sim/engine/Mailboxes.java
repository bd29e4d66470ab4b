package io.rdmasim.sim.engine;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Messages that their destinations have not looked at yet. A sender writes only here, so it never waits for another
 * entity's memory, and the destination then fetches all of them side by side.
 */
final class Mailboxes {
    private static final int SLOTS = 32;

    private final @Nullable Message[] slots;
    private final byte[] counts;

    Mailboxes(int entityCount) {
        slots = new Message[entityCount * SLOTS];
        counts = new byte[entityCount];
    }

    /** Returns whether the entity's mailbox is full now. */
    boolean put(int entity, Message message) {
        slots[entity * SLOTS + counts[entity]] = message;
        return ++counts[entity] == SLOTS;
    }

    int count(int entity) {
        return counts[entity];
    }

    /** Hands an entity its messages, in the order of their coming. */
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
