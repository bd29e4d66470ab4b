package io.rdmasim.sim.fabric;

import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * The credit-based flow control of one end of a link. A sender may start a packet on a virtual lane while the
 * receiver's buffer for that lane has room. The receiver returns credits in batches, so an idle link causes no events.
 * VL15 is exempt.
 */
final class Credits {
    private static final int BLOCK_BYTES = 64;

    private final long bufferBytes;
    private long window;
    private long batch;

    // Credits are counted in blocks. Lane 0 has its own fields, because most fabrics use no other lane.
    private long spentOnFirst;
    private long owedOnFirst;
    private long @Nullable [] spent;
    private long @Nullable [] owed;

    Credits(long bufferBytes) {
        this.bufferBytes = bufferBytes;
    }

    /**
     * Sizes the credit window. It covers the link's round trip and any delay that a fault adds, so that latency alone
     * never limits throughput.
     */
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

    /** Notes that a packet has left the receive buffer. Returns the credits to send back now, which may be 0. */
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
