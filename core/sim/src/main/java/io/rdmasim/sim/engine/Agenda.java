package io.rdmasim.sim.engine;

import io.rdmasim.api.Time;
import java.util.Arrays;

/** Orders a shard's entities by the time of their next event. It is an indexed 4-ary min-heap of entity ids. */
final class Agenda {
    private final long[] times;
    private final int[] ids;
    private final int[] positions;
    private int size;

    Agenda(int capacity) {
        times = new long[capacity + 1];
        ids = new int[capacity];
        positions = new int[capacity];
        Arrays.fill(times, Time.NEVER);
    }

    /** Adds an entity that has no pending event. */
    void add(int id) {
        put(size++, Time.NEVER, id);
    }

    long firstTime() {
        return times[0];
    }

    long timeOf(int id) {
        return times[positions[id]];
    }

    int first() {
        return ids[0];
    }

    /**
     * Moves an entity to an earlier time, unless it is already due by then. A tie never displaces the first entity,
     * because that one may be running.
     */
    void bringForward(int id, long time) {
        int hole = positions[id];
        if (time >= times[hole]) {
            return;
        }
        for (int parent = (hole - 1) >> 2; hole > 0 && time < times[parent]; parent = (hole - 1) >> 2) {
            put(hole, times[parent], ids[parent]);
            hole = parent;
        }
        put(hole, time, id);
    }

    void postponeFirst(long time) {
        int id = ids[0];
        int hole = 0;
        for (int child = 1; child < size; child = 4 * hole + 1) {
            int least = child;
            for (int other = child + 1; other < Math.min(child + 4, size); other++) {
                least = times[other] < times[least] ? other : least;
            }
            if (times[least] >= time) {
                break;
            }
            put(hole, times[least], ids[least]);
            hole = least;
        }
        put(hole, time, id);
    }

    private void put(int position, long time, int id) {
        times[position] = time;
        ids[position] = id;
        positions[id] = position;
    }
}
