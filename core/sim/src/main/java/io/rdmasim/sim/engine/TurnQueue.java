package io.rdmasim.sim.engine;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The events of the current turn, as a sorted array. They come nearly in order, and those that the turn adds are due soon.
 * So an insertion from the nearer end moves few of them, and taking one costs nothing, where a heap would have to sift.
 */
final class TurnQueue {
    /** The room before the first entry when a turn begins. */
    private static final int HEADROOM = 16;

    // A shorter turn gains nothing from preloading, and the rest of a longer one would have left the cache again.
    private static final int FEWEST_PRELOADED = 4;
    private static final int MOST_PRELOADED = 256;

    /** The time and the order key of each entry. */
    private long[] keys = new long[8 * HEADROOM];

    /** These are {@link QueueEntry}s. With that element type, the JVM would read each one that it stores, to check its class. */
    private @Nullable Object[] entries = new Object[4 * HEADROOM];

    private int first = HEADROOM;
    private int end = HEADROOM;

    /** Where {@link #preload} leaves what it has read, because the compiler would remove reads that nothing uses. */
    @SuppressWarnings("UnusedVariable")
    private int preloaded;

    boolean isEmpty() {
        return first == end;
    }

    long firstTime() {
        return keys[2 * first];
    }

    long firstOrder() {
        return keys[2 * first + 1];
    }

    QueueEntry removeFirst() {
        QueueEntry entry = (QueueEntry) requireNonNull(entries[first]);
        entries[first++] = null;
        if (first == end) {
            first = HEADROOM;
            end = HEADROOM;
        }
        return entry;
    }

    /** Adds a {@link QueueEntry}. It is taken as an object, because a cast would have to read it. */
    void add(long time, long order, Object entry) {
        int hole;
        if (first > 0 && first < end && precedes(time, order, (first + end) >>> 1)) {
            for (hole = --first; !precedes(time, order, hole + 1); hole++) {
                move(hole + 1, hole);
            }
        } else {
            if (end == entries.length) {
                makeRoom();
            }
            for (hole = end++; hole > first && precedes(time, order, hole - 1); hole--) {
                move(hole - 1, hole);
            }
        }
        put(hole, time, order, entry);
    }

    /**
     * Brings the entries into the CPU's cache. A busy switch has dozens of packets due in a turn. Here no read waits for
     * another, so their cache misses overlap.
     */
    void preload() {
        if (end - first < FEWEST_PRELOADED) {
            return;
        }
        int sum = 0;
        int last = Math.min(end, first + MOST_PRELOADED);
        // A call cannot begin until its entry's class has been read, so the classes are all read first.
        for (int i = first; i < last; i++) {
            sum += entries[i] instanceof QueueEntry ? 1 : 0;
        }
        for (int i = first; i < last; i++) {
            sum += entries[i] instanceof Message message ? message.preload() : 0;
        }
        preloaded = sum;
    }

    Stream<QueueEntry> all() {
        return Arrays.stream(entries, first, end).map(QueueEntry.class::cast);
    }

    /** Moves the entries back to the start of arrays that have room for as many again. */
    private void makeRoom() {
        int size = end - first;
        long[] oldKeys = keys;
        @Nullable Object[] oldEntries = entries;
        entries = new Object[Math.max(entries.length, 2 * (HEADROOM + size))];
        keys = new long[2 * entries.length];
        System.arraycopy(oldEntries, first, entries, HEADROOM, size);
        System.arraycopy(oldKeys, 2 * first, keys, 2 * HEADROOM, 2 * size);
        first = HEADROOM;
        end = HEADROOM + size;
    }

    private boolean precedes(long time, long order, int place) {
        return QueueEntry.before(time, order, keys[2 * place], keys[2 * place + 1]);
    }

    private void move(int from, int to) {
        put(to, keys[2 * from], keys[2 * from + 1], entries[from]);
    }

    private void put(int place, long time, long order, @Nullable Object entry) {
        keys[2 * place] = time;
        keys[2 * place + 1] = order;
        entries[place] = entry;
    }
}
