package io.rdmasim.sim.engine;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pending events of a shard's entities. Each entity has an <em>inbox</em>, which is a short unsorted stretch of arrays
 * that all share. So a sender reads nothing of its destination, and a turn finds its events in a few adjacent cache lines.
 * What does not fit the inbox goes to the entity's <em>backlog</em>, which is a heap.
 */
final class EventQueues {
    // An entity's inbox reaches from its start to its limit, and is filled up to its end.
    private static final int START = 0;
    private static final int END = 1;
    private static final int LIMIT = 2;
    private static final int BOUNDS = 3;

    private final int[] bounds;
    private final @Nullable EntryHeap[] backlogs;

    /** The time of each backlog's first entry, so that a turn need not read a backlog that has nothing due. */
    private final long[] backlogTimes;

    /** The time and the order key of each place in the inboxes. */
    private long[] keys = {};

    /** These are {@link QueueEntry}s. With that element type, the JVM would read each one that it stores, to check its class. */
    private @Nullable Object[] entries = {};

    private int places;

    EventQueues(int entityCount) {
        bounds = new int[entityCount * BOUNDS];
        backlogs = new EntryHeap[entityCount];
        backlogTimes = new long[entityCount];
    }

    void open(int entity, int inboxSize) {
        bounds[entity * BOUNDS + START] = places;
        bounds[entity * BOUNDS + END] = places;
        places += inboxSize;
        bounds[entity * BOUNDS + LIMIT] = places;
        if (places > entries.length) {
            entries = Arrays.copyOf(entries, places + places / 2);
            keys = Arrays.copyOf(keys, 2 * entries.length);
        }
        backlogs[entity] = new EntryHeap();
        backlogTimes[entity] = Time.NEVER;
    }

    void add(int entity, long time, long order, QueueEntry entry) {
        int place = bounds[entity * BOUNDS + END];
        if (place == bounds[entity * BOUNDS + LIMIT]) {
            EntryHeap backlog = backlogOf(entity);
            for (int full = bounds[entity * BOUNDS + START]; full < place; full++) {
                backlog.add(keys[2 * full], keys[2 * full + 1], requireNonNull(entries[full]));
                entries[full] = null;
            }
            bounds[entity * BOUNDS + END] = bounds[entity * BOUNDS + START];
            backlog.add(time, order, entry);
            backlogTimes[entity] = backlog.topTime();
        } else {
            bounds[entity * BOUNDS + END] = place + 1;
            put(place, time, order, entry);
        }
    }

    /** Adds an event that lies far ahead, which every turn until then would have to pass over in the inbox. */
    void addToBacklog(int entity, long time, long order, QueueEntry entry) {
        backlogOf(entity).add(time, order, entry);
        backlogTimes[entity] = Math.min(backlogTimes[entity], time);
    }

    /** Moves an entity's events before {@code until} to the queue of its turn. */
    void takeDue(int entity, long until, TurnQueue due) {
        if (backlogTimes[entity] < until) {
            EntryHeap backlog = backlogOf(entity);
            while (backlog.topTime() < until) {
                due.add(backlog.topTime(), backlog.topOrder(), backlog.top());
                backlog.removeTop();
            }
            backlogTimes[entity] = backlog.topTime();
        }
        takeFromInbox(entity, until, due);
    }

    /** Returns the time of an entity's next event, after dropping the stale timer entries that would come first. */
    long nextTime(int entity) {
        for (int first = earliestOf(entity); first >= 0; first = earliestOf(entity)) {
            long order = keys[2 * first + 1];
            // The key is tested first, because reading a message would be a cache miss.
            if (QueueEntry.sourceOf(order) != entity
                    || !(entries[first] instanceof EmbeddedTimer timer)
                    || timer.isDue(order)) {
                return Math.min(keys[2 * first], backlogTimes[entity]);
            }
            remove(entity, first);
            timer.entryDropped(order);
        }
        return backlogTimes[entity];
    }

    /** Returns an entity's entries, in no particular order. */
    Stream<QueueEntry> all(int entity) {
        return Stream.concat(
                Arrays.stream(entries, bounds[entity * BOUNDS + START], bounds[entity * BOUNDS + END])
                        .map(QueueEntry.class::cast),
                backlogOf(entity).all());
    }

    private void takeFromInbox(int entity, long until, TurnQueue due) {
        int kept = bounds[entity * BOUNDS + START];
        for (int place = kept, end = bounds[entity * BOUNDS + END]; place < end; place++) {
            Object entry = requireNonNull(entries[place]);
            entries[place] = null;
            if (keys[2 * place] < until) {
                due.add(keys[2 * place], keys[2 * place + 1], entry);
            } else {
                put(kept++, keys[2 * place], keys[2 * place + 1], entry);
            }
        }
        bounds[entity * BOUNDS + END] = kept;
    }

    /** Returns the place of an inbox's earliest entry, or -1 if it is empty. */
    private int earliestOf(int entity) {
        int earliest = -1;
        long least = Time.NEVER;
        for (int place = bounds[entity * BOUNDS + START], end = bounds[entity * BOUNDS + END]; place < end; place++) {
            earliest = keys[2 * place] < least ? place : earliest;
            least = Math.min(least, keys[2 * place]);
        }
        return earliest;
    }

    private void remove(int entity, int place) {
        int last = --bounds[entity * BOUNDS + END];
        put(place, keys[2 * last], keys[2 * last + 1], entries[last]);
        entries[last] = null;
    }

    private void put(int place, long time, long order, @Nullable Object entry) {
        keys[2 * place] = time;
        keys[2 * place + 1] = order;
        entries[place] = entry;
    }

    private EntryHeap backlogOf(int entity) {
        return requireNonNull(backlogs[entity]);
    }
}
