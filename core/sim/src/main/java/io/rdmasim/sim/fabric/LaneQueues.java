package io.rdmasim.sim.fabric;

import static io.rdmasim.sim.fabric.LinkTable.HEAD_SINCE;
import static io.rdmasim.sim.fabric.LinkTable.QUEUED_BYTES;
import static io.rdmasim.sim.fabric.LinkTable.WAITING_LANES;
import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.wire.Packet;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The packets that wait to leave a shard's switches: a queue for each port and lane, linked through the packets. */
final class LaneQueues {
    private final LinkTable table;

    /** By lane, the first and the last packet of each row's queue. A lane's array is empty until it is first used. */
    private final @Nullable Packet[][] ends = new Packet[Packet.MANAGEMENT_LANE + 1][0];

    private final LaneCounts headSince = new LaneCounts();

    LaneQueues(LinkTable table) {
        this.table = table;
    }

    /** Returns a bit for each lane that has packets. */
    int waitingLanes(int row) {
        return (int) table.get(row, WAITING_LANES);
    }

    /** Returns the lanes other than VL15 that have packets, in ascending order. */
    int[] waitingDataLanes(int row) {
        int left = waitingLanes(row) & ~(1 << Packet.MANAGEMENT_LANE);
        int[] lanes = new int[Integer.bitCount(left)];
        for (int i = 0; left != 0; left &= left - 1) {
            lanes[i++] = Integer.numberOfTrailingZeros(left);
        }
        return lanes;
    }

    long bytes(int row) {
        return table.get(row, QUEUED_BYTES);
    }

    /** Returns the time at which a lane's first packet became the first. */
    long headSince(int row, int lane) {
        return lane == 0 ? table.get(row, HEAD_SINCE) : headSince.get(row, lane);
    }

    /** Returns the packets of a lane that has some. */
    Stream<Packet> packets(int row, int lane) {
        return Stream.iterate(ends[lane][2 * row], Objects::nonNull, packet -> packet.behind);
    }

    void add(int row, int lane, Packet packet, long now) {
        if (ends[lane].length == 0) {
            ends[lane] = new Packet[2 * table.rows()];
        }
        @Nullable Packet[] ofLane = ends[lane];
        Packet tail = ofLane[2 * row + 1];
        if (tail == null) {
            ofLane[2 * row] = packet;
            setHeadSince(row, lane, now);
            table.add(row, WAITING_LANES, 1 << lane);
        } else {
            tail.behind = packet;
        }
        ofLane[2 * row + 1] = packet;
        table.add(row, QUEUED_BYTES, packet.wireLength());
    }

    Packet remove(int row, int lane, long now) {
        @Nullable Packet[] ofLane = ends[lane];
        Packet packet = requireNonNull(ofLane[2 * row]);
        ofLane[2 * row] = packet.behind;
        setHeadSince(row, lane, now);
        if (packet.behind == null) {
            ofLane[2 * row + 1] = null;
            table.add(row, WAITING_LANES, -(1 << lane));
        }
        packet.behind = null;
        table.add(row, QUEUED_BYTES, -packet.wireLength());
        return packet;
    }

    private void setHeadSince(int row, int lane, long now) {
        if (lane == 0) {
            table.set(row, HEAD_SINCE, now);
        } else {
            headSince.set(row, lane, now);
        }
    }
}
