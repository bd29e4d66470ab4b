package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.Event;
import java.util.Arrays;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.Long2ObjectHashMap;

/** Events filed under a node and a number, in the order of time. */
final class EventIndex<T extends Event> {
    /** The events under one key. Their times are kept beside them, so that a search does not read the events. */
    private static final class Filed {
        Object[] events = new Object[2];
        long[] times = new long[2];
        int size;

        void add(Event event) {
            if (size == times.length) {
                events = Arrays.copyOf(events, 2 * size);
                times = Arrays.copyOf(times, 2 * size);
            }
            events[size] = event;
            times[size++] = event.time();
        }

        int countUpTo(long time) {
            int low = 0;
            for (int high = size; low < high; ) {
                int middle = (low + high) >>> 1;
                if (times[middle] <= time) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return low;
        }
    }

    private final Int2ObjectHashMap<Long2ObjectHashMap<Filed>> byNode = new Int2ObjectHashMap<>();

    /** Files an event under a node alone. */
    void put(int node, T event) {
        file(node, 0, event);
    }

    /** Files an event under each of two nodes, which may be the same. */
    void putAtBoth(int one, int other, T event) {
        put(one, event);
        if (other != one) {
            put(other, event);
        }
    }

    /** Files an event under an id, unless that is 0, which stands for an id that is not known. */
    void put(int node, long id, T event) {
        if (id != 0) {
            file(node, id, event);
        }
    }

    /** Returns the events that were filed under a node alone. Both bounds are inclusive. */
    List<T> find(int node, long from, long until) {
        return find(node, 0, from, until);
    }

    /** Returns the events that were filed under an id. Both bounds are inclusive. */
    @SuppressWarnings("unchecked") // Only events of that type are filed.
    List<T> find(int node, long id, long from, long until) {
        Long2ObjectHashMap<Filed> byId = byNode.get(node);
        Filed filed = byId == null ? null : byId.get(id);
        if (filed == null) {
            return List.of();
        }
        int first = filed.countUpTo(from - 1);
        return (List<T>) (List<?>) Arrays.asList(filed.events).subList(first, Math.max(first, filed.countUpTo(until)));
    }

    private void file(int node, long id, T event) {
        byNode.computeIfAbsent(node, (int unused) -> new Long2ObjectHashMap<>())
                .computeIfAbsent(id, (long unused) -> new Filed())
                .add(event);
    }
}
