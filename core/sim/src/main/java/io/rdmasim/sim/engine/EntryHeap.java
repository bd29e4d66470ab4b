package io.rdmasim.sim.engine;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A 4-ary min-heap of queue entries. The keys have their own array, so sifting never reads the entries. */
final class EntryHeap {
    /** A heap with fewer entries than this gains nothing from {@link #preload}. */
    private static final int FEWEST_PRELOADED = 9;

    /** The early entries are near the top, so {@link #preload} looks no further than this. */
    private static final int MOST_PRELOADED = 256;

    private long[] keys = new long[8];

    /** With a narrower element type, the JVM would read each entry that it stores here, to check its class. */
    private @Nullable Object[] entries = new Object[4];

    private int size;

    /** Where {@link #preload} leaves what it has read, because the compiler would remove reads that nothing uses. */
    @SuppressWarnings("UnusedVariable")
    private int preloaded;

    EntryHeap() {
        keys[0] = Time.NEVER;
    }

    /** Tells whether the first entry came from {@code source}. It reads only the key, to avoid a cache miss. */
    boolean topIsFrom(int source) {
        return size > 0 && QueueEntry.sourceOf(keys[1]) == source;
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

    /**
     * Brings the entries that are due before {@code time} into the CPU's cache, if there are several. A busy switch has
     * dozens of packets due in a turn. Here no read waits for another, so their cache misses overlap.
     */
    void preload(long time) {
        if (size < FEWEST_PRELOADED || keys[2 * leastOf(1, 5)] >= time) {
            return;
        }
        int end = Math.min(size, MOST_PRELOADED);
        int sum = 0;
        // A call cannot begin until its entry's class has been read, so the classes are all read first.
        for (int i = 0; i < end; i++) {
            sum += keys[2 * i] < time && entries[i] instanceof QueueEntry ? 1 : 0;
        }
        for (int i = 0; i < end; i++) {
            sum += keys[2 * i] < time && entries[i] instanceof QueueEntry entry ? entry.preload() : 0;
        }
        preloaded = sum;
    }

    void add(long time, long order, QueueEntry entry) {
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
