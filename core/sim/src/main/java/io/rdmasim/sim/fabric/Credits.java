package io.rdmasim.sim.fabric;

import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * One end's account of link-level flow control. A sender may start a packet on a lane while the far buffer of that
 * lane has room. A receiver reports freed room in batches, so a quiet link carries nothing. VL15 is exempt.
 */
final class Credits {
    private static final int BLOCK_BYTES = 64;

    private final long bufferBytes;
    private long window;
    private long batch;

    // In blocks. Most fabrics use lane 0 alone, which therefore needs no further object.
    private long spentOnFirst;
    private long owedOnFirst;
    private long @Nullable [] spent;
    private long @Nullable [] owed;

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
        return (lane == 0 ? spentOnFirst : spent == null ? 0 : spent[lane]) < window;
    }

    void spend(Packet packet) {
        if (packet.lane != Packet.MANAGEMENT_LANE) {
            addSpent(packet.lane, blocksOf(packet));
        }
    }

    void returned(int lane, int blocks) {
        addSpent(lane, -blocks);
    }

    /** The packet has left this end's buffer. Returns the credits to send back now, if any. */
    int freed(Packet packet) {
        long due = blocksOf(packet);
        if (packet.lane == 0) {
            due += owedOnFirst;
            owedOnFirst = due < batch ? due : 0;
        } else {
            owed = orNew(owed);
            due += owed[packet.lane];
            owed[packet.lane] = due < batch ? due : 0;
        }
        return due < batch ? 0 : (int) due;
    }

    void reset() {
        spentOnFirst = 0;
        owedOnFirst = 0;
        spent = null;
        owed = null;
    }

    private void addSpent(int lane, int blocks) {
        if (lane == 0) {
            spentOnFirst += blocks;
        } else {
            spent = orNew(spent);
            spent[lane] += blocks;
        }
    }

    private static long[] orNew(long @Nullable [] byLane) {
        return byLane != null ? byLane : new long[Packet.MANAGEMENT_LANE + 1];
    }

    private static int blocksOf(Packet packet) {
        return (packet.wireLength() + BLOCK_BYTES - 1) / BLOCK_BYTES;
    }
}
