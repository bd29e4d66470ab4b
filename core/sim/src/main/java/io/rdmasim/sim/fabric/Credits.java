package io.rdmasim.sim.fabric;

import static io.rdmasim.sim.fabric.LinkTable.CREDITS;
import static io.rdmasim.sim.fabric.LinkTable.CREDITS_OWED;
import static io.rdmasim.sim.fabric.LinkTable.CREDIT_BATCH;
import static io.rdmasim.sim.fabric.LinkTable.CREDIT_WINDOW;
import static io.rdmasim.sim.fabric.LinkTable.LATENCY;

import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.Packet;

/**
 * The credit-based flow control of a shard's links. A sender may start a packet on a virtual lane while the receiver's
 * buffer for that lane has room. The receiver returns credits in batches, so an idle link causes no events. VL15 is
 * exempt. Credits are counted in blocks, and a port is given by its row in the table.
 */
final class Credits {
    private static final int BLOCK_BYTES = 64;

    private final LinkTable table;
    private final long bufferBytes;

    private final LaneCounts spent = new LaneCounts();
    private final LaneCounts owed = new LaneCounts();

    Credits(LinkTable table, long bufferBytes) {
        this.table = table;
        this.bufferBytes = bufferBytes;
    }

    /**
     * Sizes a port's credit window. It covers the link's round trip and any delay that a fault adds, so that latency
     * alone never limits throughput.
     */
    void size(int row, LinkRate rate, long addedDelay) {
        long roundTrip = rate.bytesIn(2 * table.get(row, LATENCY));
        long spare = bufferBytes + roundTrip / 8;
        long window = (roundTrip + spare + rate.bytesIn(addedDelay)) / BLOCK_BYTES + 1;
        table.set(row, CREDIT_BATCH, Math.min(Integer.MAX_VALUE / 2, spare / 4 / BLOCK_BYTES + 1));
        table.add(row, CREDITS, window - table.get(row, CREDIT_WINDOW));
        table.set(row, CREDIT_WINDOW, window);
    }

    boolean allow(int row, int lane) {
        return lane == 0
                ? table.get(row, CREDITS) > 0
                : lane == Packet.MANAGEMENT_LANE || spent.get(row, lane) < table.get(row, CREDIT_WINDOW);
    }

    void spend(int row, Packet packet) {
        if (packet.lane != Packet.MANAGEMENT_LANE) {
            returned(row, packet.lane, -blocksOf(packet));
        }
    }

    void returned(int row, int lane, int blocks) {
        if (lane == 0) {
            table.add(row, CREDITS, blocks);
        } else {
            spent.set(row, lane, spent.get(row, lane) - blocks);
        }
    }

    /** Notes that a packet has left a port's receive buffer. Returns the credits to send back now, which may be 0. */
    int freed(int row, Packet packet) {
        long batch = table.get(row, CREDIT_BATCH);
        long due = blocksOf(packet);
        if (packet.lane == 0) {
            due += table.get(row, CREDITS_OWED);
            table.set(row, CREDITS_OWED, due < batch ? due : 0);
        } else {
            due += owed.get(row, packet.lane);
            owed.set(row, packet.lane, due < batch ? due : 0);
        }
        return due < batch ? 0 : (int) due;
    }

    void reset(int row) {
        table.set(row, CREDITS, table.get(row, CREDIT_WINDOW));
        table.set(row, CREDITS_OWED, 0);
        spent.clear(row);
        owed.clear(row);
    }

    private static int blocksOf(Packet packet) {
        return (packet.wireLength() + BLOCK_BYTES - 1) / BLOCK_BYTES;
    }
}
