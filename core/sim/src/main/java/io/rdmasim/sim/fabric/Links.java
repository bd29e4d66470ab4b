package io.rdmasim.sim.fabric;

import static io.rdmasim.sim.fabric.LinkTable.BITS_PER_SECOND;
import static io.rdmasim.sim.fabric.LinkTable.CUT_AT;
import static io.rdmasim.sim.fabric.LinkTable.FREE_AT;
import static io.rdmasim.sim.fabric.LinkTable.IMPAIRED;
import static io.rdmasim.sim.fabric.LinkTable.INITIALIZING;
import static io.rdmasim.sim.fabric.LinkTable.LAST_ARRIVAL;
import static io.rdmasim.sim.fabric.LinkTable.LATENCY;
import static io.rdmasim.sim.fabric.LinkTable.RECEIVE_DATA;
import static io.rdmasim.sim.fabric.LinkTable.RECEIVE_PACKETS;
import static io.rdmasim.sim.fabric.LinkTable.TRANSMIT_DATA;
import static io.rdmasim.sim.fabric.LinkTable.TRANSMIT_PACKETS;
import static io.rdmasim.sim.fabric.LinkTable.UP;

import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.LinkSignal;
import io.rdmasim.sim.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Sends and receives the frames of a shard's ports, and counts them. {@link LinkEnd} applies the faults. */
final class Links {
    final LinkTable table;
    final Credits credits;

    private final boolean ethernet;

    Links(Fabric fabric, int rows) {
        table = new LinkTable(rows);
        ethernet = fabric.roce() != null;
        credits = new Credits(table, fabric.laneBuffer());
    }

    /** Transmits a frame after those already handed to the link. The caller must check that there is credit for it. */
    void transmit(Node node, int port, Frame frame) {
        int row = node.rowOf(port);
        long now = node.now();
        int bytes = frame.wireLength();
        long freeAt = Math.max(now, table.get(row, FREE_AT)) + LinkRate.timeFor(bytes, table.get(row, BITS_PER_SECOND));
        table.set(row, FREE_AT, freeAt);
        table.add(row, TRANSMIT_PACKETS, 1);
        table.add(row, TRANSMIT_DATA, bytes / Integer.BYTES);
        node.countSent(bytes);
        spend(row, frame);
        frame.sentAt = now;
        PacketEvents.sent(node, port, frame);
        long arrival = freeAt + table.get(row, LATENCY);
        if (table.has(row, IMPAIRED)) {
            table.portOf(row).link().transmitImpaired(frame, arrival);
        } else {
            send(node, row, frame, inOrder(row, arrival));
        }
    }

    /** Returns the time at which a frame arrives, which is no sooner than the frame before it. */
    long inOrder(int row, long arrival) {
        long last = Math.max(arrival, table.get(row, LAST_ARRIVAL));
        table.set(row, LAST_ARRIVAL, last);
        return last;
    }

    void send(Node node, int row, Frame frame, long arrival) {
        node.send(frame, table.farNode(row), table.farPort(row), arrival);
    }

    void spend(int row, Frame frame) {
        if (!ethernet && frame instanceof Packet packet) {
            credits.spend(row, packet);
        }
    }

    /**
     * Accounts for an arriving frame, and returns why the port cannot take it, or null if it can. Even a packet that is
     * discarded has used credit, which must be returned.
     */
    @Nullable
    DropReason receive(int row, Frame frame) {
        if (!carried(row, frame)) {
            return frame.dropReason != null ? frame.dropReason : DropReason.LINK_DOWN;
        }
        if (frame instanceof Packet packet) {
            packet.buffered = !ethernet && packet.lane != Packet.MANAGEMENT_LANE;
            if (frame.dropReason == null) {
                table.add(row, RECEIVE_PACKETS, 1);
                table.add(row, RECEIVE_DATA, packet.wireLength() / Integer.BYTES);
            }
        }
        if (frame.dropReason != null) {
            return frame.dropReason;
        }
        return table.has(row, INITIALIZING) && !frame.isSmp() ? DropReason.PORT_INACTIVE : null;
    }

    /** Notes that a packet has left the receive buffer of the port that it came in by. */
    void freed(Node node, Packet packet) {
        int row = node.rowOf(packet.port());
        int due = carried(row, packet) ? credits.freed(row, packet) : 0;
        if (due > 0) {
            signal(node, row, new LinkSignal(packet.lane, due, Frame.NO_FAULT));
        }
    }

    void signal(Node node, int row, LinkSignal signal) {
        signal.sentAt = node.now();
        send(node, row, signal, signal.sentAt + table.get(row, LATENCY));
    }

    void signalled(Node node, LinkSignal signal) {
        int row = node.rowOf(signal.port());
        if (signal.fault != Frame.NO_FAULT) {
            table.portOf(row).link().announced(signal.fault);
        } else if (carried(row, signal)) {
            credits.returned(row, signal.lane, signal.credits);
            node.creditReturned(signal.port());
        }
    }

    /** Tells whether the link has been up ever since an arriving frame was sent. */
    private boolean carried(int row, Frame frame) {
        return table.has(row, UP) && frame.sentAt >= table.get(row, CUT_AT);
    }
}
