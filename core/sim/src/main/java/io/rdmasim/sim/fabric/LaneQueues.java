package io.rdmasim.sim.fabric;

import static io.rdmasim.sim.fabric.LinkTable.QUEUED_BYTES;
import static io.rdmasim.sim.fabric.LinkTable.WAITING_LANES;
import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.wire.Packet;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The packets that wait to leave a switch: a queue for each port and virtual lane, linked through the packets. */
final class LaneQueues {
    private final LinkTable table;
    private final int ports;

    // These are indexed by lane and then by port, and grow with the highest lane in use, which is normally 0.
    private @Nullable Packet[] headsAndTails = {};
    private long[] headSince = {};

    LaneQueues(LinkTable table, int highestPort) {
        this.table = table;
        ports = highestPort + 1;
    }

    /** Returns a bit for each lane that has packets. */
    int waitingLanes(int port) {
        return (int) table.get(port, WAITING_LANES);
    }

    /** Returns the lanes other than VL15 that have packets, in ascending order. */
    int[] waitingDataLanes(int port) {
        int left = waitingLanes(port) & ~(1 << Packet.MANAGEMENT_LANE);
        int[] lanes = new int[Integer.bitCount(left)];
        for (int i = 0; left != 0; left &= left - 1) {
            lanes[i++] = Integer.numberOfTrailingZeros(left);
        }
        return lanes;
    }

    long bytes(int port) {
        return table.get(port, QUEUED_BYTES);
    }

    /** Returns the time at which a lane's first packet became the first. */
    long headSince(int port, int lane) {
        return headSince[lane * ports + port];
    }

    Stream<Packet> packets(int port, int lane) {
        return Stream.iterate(headsAndTails[2 * (lane * ports + port)], Objects::nonNull, packet -> packet.behind);
    }

    void add(int port, int lane, Packet packet, long now) {
        int queue = lane * ports + port;
        if (queue >= headSince.length) {
            headSince = Arrays.copyOf(headSince, (lane + 1) * ports);
            headsAndTails = Arrays.copyOf(headsAndTails, 2 * headSince.length);
        }
        Packet tail = headsAndTails[2 * queue + 1];
        if (tail == null) {
            headsAndTails[2 * queue] = packet;
            headSince[queue] = now;
            table.add(port, WAITING_LANES, 1 << lane);
        } else {
            tail.behind = packet;
        }
        headsAndTails[2 * queue + 1] = packet;
        table.add(port, QUEUED_BYTES, packet.wireLength());
    }

    Packet remove(int port, int lane, long now) {
        int queue = lane * ports + port;
        Packet packet = requireNonNull(headsAndTails[2 * queue]);
        headsAndTails[2 * queue] = packet.behind;
        headSince[queue] = now;
        if (packet.behind == null) {
            headsAndTails[2 * queue + 1] = null;
            table.add(port, WAITING_LANES, -(1 << lane));
        }
        packet.behind = null;
        table.add(port, QUEUED_BYTES, -packet.wireLength());
        return packet;
    }
}
