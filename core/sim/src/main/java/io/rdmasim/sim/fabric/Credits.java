package io.rdmasim.sim.fabric;

import static io.rdmasim.sim.fabric.LinkTable.CREDITS;
import static io.rdmasim.sim.fabric.LinkTable.CREDITS_OWED;
import static io.rdmasim.sim.fabric.LinkTable.CREDIT_BATCH;
import static io.rdmasim.sim.fabric.LinkTable.LATENCY;

import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.Packet;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The credit-based flow control of a node's links. A sender may start a packet on a virtual lane while the receiver's
 * buffer for that lane has room. The receiver returns credits in batches, so an idle link causes no events. VL15 is
 * exempt. Credits are counted in blocks.
 */
final class Credits {
    private static final int BLOCK_BYTES = 64;
    private static final int LANES = Packet.MANAGEMENT_LANE + 1;

    private final LinkTable table;
    private final long bufferBytes;

    /** By port, the blocks that a lane may have in flight or in the far buffer. */
    private final long[] windows;

    // Lane 0 is counted in the table. Most fabrics use no other, so these arrays are made on first use.
    private long @Nullable [] spent;
    private long @Nullable [] owed;

    Credits(LinkTable table, int highestPort, long bufferBytes) {
        this.table = table;
        this.bufferBytes = bufferBytes;
        windows = new long[highestPort + 1];
    }

    /**
     * Sizes a port's credit window. It covers the link's round trip and any delay that a fault adds, so that latency
     * alone never limits throughput.
     */
    void size(int port, LinkRate rate, long addedDelay) {
        long roundTrip = rate.bytesIn(2 * table.get(port, LATENCY));
        long spare = bufferBytes + roundTrip / 8;
        long window = (roundTrip + spare + rate.bytesIn(addedDelay)) / BLOCK_BYTES + 1;
        table.set(port, CREDIT_BATCH, Math.min(Integer.MAX_VALUE / 2, spare / 4 / BLOCK_BYTES + 1));
        table.add(port, CREDITS, window - windows[port]);
        windows[port] = window;
    }

    boolean allow(int port, int lane) {
        return lane == 0 ? table.get(port, CREDITS) > 0 : spent == null || spent[port * LANES + lane] < windows[port];
    }

    void spend(int port, Packet packet) {
        if (packet.lane != Packet.MANAGEMENT_LANE) {
            returned(port, packet.lane, -blocksOf(packet));
        }
    }

    void returned(int port, int lane, int blocks) {
        if (lane == 0) {
            table.add(port, CREDITS, blocks);
        } else {
            spent = orNew(spent);
            spent[port * LANES + lane] -= blocks;
        }
    }

    /** Notes that a packet has left a port's receive buffer. Returns the credits to send back now, which may be 0. */
    int freed(int port, Packet packet) {
        long batch = table.get(port, CREDIT_BATCH);
        long due = blocksOf(packet);
        if (packet.lane == 0) {
            due += table.get(port, CREDITS_OWED);
            table.set(port, CREDITS_OWED, due < batch ? due : 0);
        } else {
            owed = orNew(owed);
            due += owed[port * LANES + packet.lane];
            owed[port * LANES + packet.lane] = due < batch ? due : 0;
        }
        return due < batch ? 0 : (int) due;
    }

    void reset(int port) {
        table.set(port, CREDITS, windows[port]);
        table.set(port, CREDITS_OWED, 0);
        clear(spent, port);
        clear(owed, port);
    }

    private long[] orNew(long @Nullable [] byLane) {
        return byLane != null ? byLane : new long[windows.length * LANES];
    }

    private static void clear(long @Nullable [] byLane, int port) {
        if (byLane != null) {
            Arrays.fill(byLane, port * LANES, (port + 1) * LANES, 0);
        }
    }

    private static int blocksOf(Packet packet) {
        return (packet.wireLength() + BLOCK_BYTES - 1) / BLOCK_BYTES;
    }
}
