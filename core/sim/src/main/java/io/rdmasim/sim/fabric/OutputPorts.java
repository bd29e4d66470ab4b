package io.rdmasim.sim.fabric;

import static io.rdmasim.sim.fabric.LinkTable.FREE_AT;
import static io.rdmasim.sim.fabric.LinkTable.HELD_UP;
import static io.rdmasim.sim.fabric.LinkTable.LAST_SERVED_LANE;
import static io.rdmasim.sim.fabric.LinkTable.TIMES_HEADS;
import static io.rdmasim.sim.fabric.LinkTable.WAKE_AT;
import static io.rdmasim.sim.fabric.LinkTable.WAKING;

import io.rdmasim.sim.observe.Observer;
import io.rdmasim.sim.observe.Peak;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Packet;
import java.util.stream.IntStream;
import org.agrona.collections.Int2ObjectHashMap;

/**
 * Decides which packet leaves each port of a shard's switches next. A waiting packet still occupies the buffer of its input port,
 * so congestion here causes back pressure there. VL15 has priority, and the data lanes that have credit are served
 * round robin.
 */
final class OutputPorts {
    private final Links links;
    private final LinkTable table;
    private final LaneQueues queues;
    private final Observer observer;

    // These are indexed by row, and are made when a port first needs them.
    private final Int2ObjectHashMap<Congestion> congestions = new Int2ObjectHashMap<>();
    private final Int2ObjectHashMap<CreditWait> waits = new Int2ObjectHashMap<>();

    OutputPorts(Links links, Observer observer) {
        this.links = links;
        this.observer = observer;
        table = links.table;
        queues = new LaneQueues(table);
    }

    void add(Node node, int port, int lane, Packet packet) {
        int row = node.rowOf(port);
        if (table.has(row, HELD_UP) && waitOf(row).isStalled(lane)) {
            node.drop(packet, table.portOf(row), DropReason.HEAD_OF_QUEUE);
        } else if (queues.waitingLanes(row) == 0
                && table.get(row, FREE_AT) <= node.now()
                && links.credits.allow(row, lane)) {
            transmit(node, port, lane, packet);
        } else {
            if (queues.bytes(row) >= Congestion.LONG_QUEUE) {
                congestionOf(row).queued(inPortOf(packet), queues.bytes(row));
            }
            queues.add(row, lane, packet, node.now());
            observer.reached(Peak.BUFFER, queues.bytes(row));
            resume(node, port);
        }
    }

    /** Schedules a port's next transmission. Call it whenever a lane may have become able to send. */
    void resume(Node node, int port) {
        int row = node.rowOf(port);
        if (queues.waitingLanes(row) != 0 && !table.has(row, WAKING)) {
            long time = Math.max(node.now(), table.get(row, FREE_AT));
            table.mark(row, WAKING, true);
            table.set(row, WAKE_AT, time);
            node.wakePort(port, time);
        }
    }

    /** Sends a port's next packet, unless the wake-up is left over from before its link went down. */
    void woke(Node node, int port) {
        int row = node.rowOf(port);
        if (!table.has(row, WAKING) || table.get(row, WAKE_AT) != node.now()) {
            return;
        }
        table.mark(row, WAKING, false);
        int lane = nextLane(row);
        if (lane >= 0) {
            if (table.has(row, HELD_UP)) {
                waitOf(row).end(lane);
            }
            transmit(node, port, lane, take(row, lane, node.now()));
            resume(node, port);
        } else if (queues.waitingLanes(row) != 0) {
            waitOf(row).begin();
        }
    }

    long bytes(Port port) {
        return queues.bytes(port.row());
    }

    void runEnds(Port port) {
        Congestion congestion = congestions.get(port.row());
        if (congestion != null) {
            congestion.runEnds();
        }
    }

    void linkLost(Port port) {
        int row = port.row();
        congestionOf(row).unblock();
        while (queues.waitingLanes(row) != 0) {
            dropHead(port, Integer.numberOfTrailingZeros(queues.waitingLanes(row)), DropReason.LINK_DOWN);
        }
        waits.remove(row);
        table.mark(row, HELD_UP | WAKING | TIMES_HEADS, false);
    }

    private int nextLane(int row) {
        int waiting = queues.waitingLanes(row);
        if (waiting >> Packet.MANAGEMENT_LANE != 0) {
            return Packet.MANAGEMENT_LANE;
        }
        for (int left = waiting; left != 0; ) {
            int later = left & -2 << table.get(row, LAST_SERVED_LANE);
            int lane = Integer.numberOfTrailingZeros(later != 0 ? later : left);
            if (links.credits.allow(row, lane)) {
                table.set(row, LAST_SERVED_LANE, lane);
                return lane;
            }
            left &= ~(1 << lane);
            table.mark(row, TIMES_HEADS, true);
            waitOf(row).watchHeads();
        }
        return -1;
    }

    private void transmit(Node node, int port, int lane, Packet packet) {
        if (table.has(node.rowOf(port), HELD_UP)) {
            waitOf(node.rowOf(port)).sent(lane);
        }
        node.release(packet);
        packet.lane = lane;
        links.transmit(node, port, packet);
    }

    private Packet take(int row, int lane, long now) {
        Packet packet = queues.remove(row, lane, now);
        if (queues.waitingLanes(row) == 0 && table.has(row, TIMES_HEADS)) {
            table.mark(row, TIMES_HEADS, false);
            waitOf(row).emptied();
        }
        return packet;
    }

    private void dropHead(Port port, int lane, DropReason reason) {
        port.node().drop(take(port.row(), lane, port.node().now()), port, reason);
    }

    private CreditWait waitOf(int row) {
        CreditWait wait = waits.get(row);
        if (wait == null) {
            Port port = table.portOf(row);
            wait = new CreditWait(
                    port, queues, congestionOf(row), lane -> dropHead(port, lane, DropReason.HEAD_OF_QUEUE));
            waits.put(row, wait);
        }
        return wait;
    }

    private Congestion congestionOf(int row) {
        Congestion congestion = congestions.get(row);
        if (congestion == null) {
            congestion = new Congestion(
                    table.portOf(row),
                    () -> IntStream.of(queues.waitingDataLanes(row))
                            .flatMap(lane -> queues.packets(row, lane).mapToInt(OutputPorts::inPortOf)));
            congestions.put(row, congestion);
        }
        return congestion;
    }

    /** Returns 0 for a packet that occupies no input buffer. */
    private static int inPortOf(Packet packet) {
        return packet.buffered ? packet.port() : 0;
    }
}
