package io.rdmasim.sim.fabric;

import io.rdmasim.sim.wire.Packet;
import org.agrona.collections.Int2ObjectHashMap;

/** A number for each lane of each port. Most fabrics use only lane 0, which is in the {@link LinkTable}, and so need none. */
final class LaneCounts {
    private static final int LANES = Packet.MANAGEMENT_LANE + 1;

    /** By row of the table. A port's numbers are made when the first is set. */
    private final Int2ObjectHashMap<long[]> byRow = new Int2ObjectHashMap<>();

    long get(int row, int lane) {
        long[] counts = byRow.get(row);
        return counts == null ? 0 : counts[lane];
    }

    void set(int row, int lane, long value) {
        byRow.computeIfAbsent(row, (int unused) -> new long[LANES])[lane] = value;
    }

    void clear(int row) {
        byRow.remove(row);
    }
}
