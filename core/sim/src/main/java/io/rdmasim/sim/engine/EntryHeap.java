package io.rdmasim.sim.engine;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A 4-ary min-heap of queue entries, for an entity's backlog. The keys have their own array, so sifting never reads the entries. */
final class EntryHeap {

    private long[] keys = new long[8];

    /** With a narrower element type, the JVM would read each entry that it stores here, to check its class. */
    private @Nullable Object[] entries = new Object[4];

    private int size;

    EntryHeap() {
        keys[0] = Time.NEVER;
    }

    /** Returns the time of the first entry, or {@link Time#NEVER} if the heap is empty. */
    long topTime() {
        return keys[0];
    }

    long topOrder() {
        return keys[1];
    }

    QueueEntry top() {
        return (QueueEntry) requireNonNull(entries[0]);
    }

    /** Returns all entries, in no particular order. A timer may appear several times. */
    Stream<QueueEntry> all() {
        return Arrays.stream(entries, 0, size).map(QueueEntry.class::cast);
    }

    /** Adds a {@link QueueEntry}. It is taken as an object, because a cast would have to read it. */
    void add(long time, long order, Object entry) {
        if (size == entries.length) {
            entries = Arrays.copyOf(entries, size * 2);
            keys = Arrays.copyOf(keys, size * 4);
        }
        int hole = size++;
        while (hole > 0) {
            int parent = (hole - 1) >> 2;
            if (!QueueEntry.before(time, order, keys[2 * parent], keys[2 * parent + 1])) {
                break;
            }
            move(parent, hole);
            hole = parent;
        }
        put(hole, time, order, entry);
    }

    void removeTop() {
        int last = --size;
        long time = keys[2 * last];
        long order = keys[2 * last + 1];
        Object entry = entries[last];
        entries[last] = null;
        if (last == 0) {
            keys[0] = Time.NEVER;
            return;
        }
        int hole = 0;
        for (int first = 1; first < last; first = 4 * hole + 1) {
            int least = leastOf(first, Math.min(first + 4, last));
            if (!QueueEntry.before(keys[2 * least], keys[2 * least + 1], time, order)) {
                break;
            }
            move(least, hole);
            hole = least;
        }
        put(hole, time, order, entry);
    }

    private int leastOf(int from, int to) {
        int least = from;
        for (int i = from + 1; i < to; i++) {
            if (QueueEntry.before(keys[2 * i], keys[2 * i + 1], keys[2 * least], keys[2 * least + 1])) {
                least = i;
            }
        }
        return least;
    }

    private void move(int from, int to) {
        put(to, keys[2 * from], keys[2 * from + 1], entries[from]);
    }

    private void put(int at, long time, long order, @Nullable Object entry) {
        keys[2 * at] = time;
        keys[2 * at + 1] = order;
        entries[at] = entry;
    }
}
