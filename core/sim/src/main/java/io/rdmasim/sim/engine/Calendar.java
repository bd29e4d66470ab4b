package io.rdmasim.sim.engine;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Holds a shard's distant timers, unsorted, in slots of about 4 ms. Most are timeouts that will be cancelled. Here such a
 * timer costs one append, and its entity's queue stays short and never hears of it.
 */
final class Calendar {
    private static final long SLOT_WIDTH = 1L << 32;

    private final Long2ObjectHashMap<List<@Nullable EmbeddedTimer>> slots = new Long2ObjectHashMap<>();
    private final PriorityQueue<Long> starts = new PriorityQueue<>();
    private long firstStart = Time.NEVER;

    /** Returns the start of the slot that holds a time. */
    static long slotOf(long time) {
        return time & -SLOT_WIDTH;
    }

    /** Returns the start of the first slot that holds a timer, or {@link Time#NEVER}. */
    long firstTime() {
        return firstStart;
    }

    /** Adds a timer, and returns its place in the slot. */
    int add(long slot, EmbeddedTimer timer) {
        List<@Nullable EmbeddedTimer> timers = slots.get(slot);
        if (timers == null) {
            timers = new ArrayList<>();
            slots.put(slot, timers);
            starts.add(slot);
            firstStart = Math.min(firstStart, slot);
        }
        timers.add(timer);
        return timers.size() - 1;
    }

    void remove(long slot, int place) {
        requireNonNull(slots.get(slot)).set(place, null);
    }

    /** Removes the first slot. Its timers that are still armed queue themselves again. */
    void openFirst() {
        long slot = starts.remove();
        firstStart = starts.isEmpty() ? Time.NEVER : starts.element();
        for (EmbeddedTimer timer : requireNonNull(slots.remove(slot))) {
            if (timer != null) {
                timer.slotOpened(slot);
            }
        }
    }

    /** Returns all timers, in no particular order.  */
    Stream<EmbeddedTimer> all() {
        return slots.values().stream().flatMap(List::stream).flatMap(Stream::ofNullable);
    }
}
