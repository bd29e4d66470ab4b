package io.rdmasim.sim.fabric;

import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.Packet;
import java.util.Arrays;

/**
 * One end's account of link-level flow control. A sender may start a packet on a lane while the far buffer of that lane
 * has room. A receiver reports freed room in batches, so a quiet link carries nothing. VL15 is exempt.
 */
final class Credits {
    private static final int BLOCK_BYTES = 64;

    private final long bufferBytes;
    private long window;
    private long batch;

    // By lane, in blocks; they grow with the lanes that are used.
    private long[] spent = new long[1];
    private long[] owed = new long[1];

    Credits(long bufferBytes) {
        this.bufferBytes = bufferBytes;
    }

    /** The buffer covers the link's round trip, and any delay that a fault adds, so that no link starves for its length. */
    void size(LinkRate rate, long latency, long addedDelay) {
        long roundTrip = rate.bytesIn(2 * latency);
        long spare = bufferBytes + roundTrip / 8;
        batch = Math.min(Integer.MAX_VALUE / 2, spare / 4 / BLOCK_BYTES + 1);
        window = (roundTrip + spare + rate.bytesIn(addedDelay)) / BLOCK_BYTES + 1;
    }

    boolean allow(int lane) {
        return lane >= spent.length || spent[lane] < window;
    }

    void spend(Packet packet) {
        if (packet.lane != Packet.MANAGEMENT_LANE) {
            spent = holding(spent, packet.lane);
            spent[packet.lane] += blocksOf(packet);
        }
    }

    void returned(int lane, int blocks) {
        spent = holding(spent, lane);
        spent[lane] -= blocks;
    }

    /** The packet has left this end's buffer. Returns the credits to send back now, if any. */
    int freed(Packet packet) {
        owed = holding(owed, packet.lane);
        long due = owed[packet.lane] + blocksOf(packet);
        owed[packet.lane] = due < batch ? due : 0;
        return due < batch ? 0 : (int) due;
    }

    void reset() {
        Arrays.fill(spent, 0);
        Arrays.fill(owed, 0);
    }

    private static long[] holding(long[] byLane, int lane) {
        return lane < byLane.length ? byLane : Arrays.copyOf(byLane, lane + 1);
    }

    private static int blocksOf(Packet packet) {
        return (packet.wireLength() + BLOCK_BYTES - 1) / BLOCK_BYTES;
    }
}
