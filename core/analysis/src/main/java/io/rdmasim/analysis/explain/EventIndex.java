package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Events filed under a node and a number, in the order of time. */
final class EventIndex<T extends Event> {
    private record Key(int node, long number) {
        /** Nodes and QP numbers are both small, so a record's own hash would put thousands of keys in one bucket. */
        @Override
        public int hashCode() {
            return Long.hashCode(node * 0x9e37_79b9_7f4a_7c15L + number);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key && key.node == node && key.number == number;
        }
    }

    private final Map<Key, List<T>> byKey = new HashMap<>();

    /** Files an event under a node alone. */
    void put(int node, T event) {
        file(new Key(node, 0), event);
    }

    /** Files an event under an id, unless that is 0, which stands for an id that is not known. */
    void put(int node, long id, T event) {
        if (id != 0) {
            file(new Key(node, id), event);
        }
    }

    /** Returns the events that were filed under a node alone. Both bounds are inclusive. */
    List<T> find(int node, long from, long until) {
        return find(node, 0, from, until);
    }

    /** Returns the events that were filed under an id. Both bounds are inclusive. */
    List<T> find(int node, long id, long from, long until) {
        List<T> events = byKey.getOrDefault(new Key(node, id), List.of());
        int first = countUpTo(events, from - 1);
        return events.subList(first, Math.max(first, countUpTo(events, until)));
    }

    private void file(Key key, T event) {
        byKey.computeIfAbsent(key, unused -> new ArrayList<>(2)).add(event);
    }

    private int countUpTo(List<T> events, long time) {
        int low = 0;
        for (int high = events.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (events.get(middle).time() <= time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
