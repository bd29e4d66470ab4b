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

/** Sends and receives the frames of a node's ports, and counts them. {@link LinkEnd} applies the faults. */
final class Links {
    final LinkTable table;
    final Credits credits;

    private final Node node;
    private final boolean ethernet;
    private long sentBytes;

    Links(Node node, Fabric fabric) {
        this.node = node;
        ethernet = fabric.roce() != null;
        table = new LinkTable(node.spec().portCount());
        credits = new Credits(table, node.spec().portCount(), fabric.laneBuffer());
    }

    /** Transmits a frame after those already handed to the link. The caller must check that there is credit for it. */
    void transmit(int port, Frame frame) {
        long now = node.now();
        int bytes = frame.wireLength();
        long freeAt =
                Math.max(now, table.get(port, FREE_AT)) + LinkRate.timeFor(bytes, table.get(port, BITS_PER_SECOND));
        table.set(port, FREE_AT, freeAt);
        table.add(port, TRANSMIT_PACKETS, 1);
        table.add(port, TRANSMIT_DATA, bytes / Integer.BYTES);
        sentBytes += bytes;
        spend(port, frame);
        frame.sentAt = now;
        PacketEvents.sent(node, port, frame);
        long arrival = freeAt + table.get(port, LATENCY);
        if (table.has(port, IMPAIRED)) {
            node.port(port).link().transmitImpaired(frame, arrival);
        } else {
            send(port, frame, inOrder(port, arrival));
        }
    }

    long sentBytes() {
        return sentBytes;
    }

    /** Returns the time at which a frame arrives, which is no sooner than the frame before it. */
    long inOrder(int port, long arrival) {
        long last = Math.max(arrival, table.get(port, LAST_ARRIVAL));
        table.set(port, LAST_ARRIVAL, last);
        return last;
    }

    void send(int port, Frame frame, long arrival) {
        node.send(frame, table.farNode(port), table.farPort(port), arrival);
    }

    void spend(int port, Frame frame) {
        if (!ethernet && frame instanceof Packet packet) {
            credits.spend(port, packet);
        }
    }

    /**
     * Accounts for an arriving frame, and returns why the port cannot take it, or null if it can. Even a packet that is
     * discarded has used credit, which must be returned.
     */
    @Nullable
    DropReason receive(Frame frame) {
        int port = frame.port();
        if (!carried(frame)) {
            return frame.dropReason != null ? frame.dropReason : DropReason.LINK_DOWN;
        }
        if (frame instanceof Packet packet) {
            packet.buffered = !ethernet && packet.lane != Packet.MANAGEMENT_LANE;
            if (frame.dropReason == null) {
                table.add(port, RECEIVE_PACKETS, 1);
                table.add(port, RECEIVE_DATA, packet.wireLength() / Integer.BYTES);
            }
        }
        if (frame.dropReason != null) {
            return frame.dropReason;
        }
        return table.has(port, INITIALIZING) && !frame.isSmp() ? DropReason.PORT_INACTIVE : null;
    }

    /** Notes that a packet has left the receive buffer of the port that it came in by. */
    void freed(Packet packet) {
        int due = carried(packet) ? credits.freed(packet.port(), packet) : 0;
        if (due > 0) {
            signal(packet.port(), new LinkSignal(packet.lane, due, Frame.NO_FAULT));
        }
    }

    void signal(int port, LinkSignal signal) {
        signal.sentAt = node.now();
        send(port, signal, signal.sentAt + table.get(port, LATENCY));
    }

    void signalled(LinkSignal signal) {
        if (signal.fault != Frame.NO_FAULT) {
            node.port(signal.port()).link().announced(signal.fault);
        } else if (carried(signal)) {
            credits.returned(signal.port(), signal.lane, signal.credits);
            node.creditReturned(signal.port());
        }
    }

    /** Tells whether the link has been up ever since an arriving frame was sent. */
    private boolean carried(Frame frame) {
        return table.has(frame.port(), UP) && frame.sentAt >= table.get(frame.port(), CUT_AT);
    }
}
