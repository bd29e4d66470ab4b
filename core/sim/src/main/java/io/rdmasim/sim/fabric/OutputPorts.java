package io.rdmasim.sim.fabric;

import static io.rdmasim.sim.fabric.LinkTable.FREE_AT;
import static io.rdmasim.sim.fabric.LinkTable.HELD_UP;
import static io.rdmasim.sim.fabric.LinkTable.LAST_SERVED_LANE;
import static io.rdmasim.sim.fabric.LinkTable.WAKE_AT;
import static io.rdmasim.sim.fabric.LinkTable.WAKING;

import io.rdmasim.sim.observe.Peak;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Packet;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which packet leaves each port of a switch next. A waiting packet still occupies the buffer of its input port,
 * so congestion here causes back pressure there. VL15 has priority, and the data lanes that have credit are served
 * round robin.
 */
final class OutputPorts {
    private final Node node;
    private final Links links;
    private final LinkTable table;
    private final LaneQueues queues;

    // These are made when a port first needs them.
    private final @Nullable Congestion[] congestions;
    private final @Nullable CreditWait[] waits;

    OutputPorts(Node node) {
        this.node = node;
        links = node.links;
        table = links.table;
        queues = new LaneQueues(table, node.spec().portCount());
        congestions = new Congestion[node.spec().portCount() + 1];
        waits = new CreditWait[congestions.length];
    }

    void add(int port, int lane, Packet packet) {
        if (table.has(port, HELD_UP) && waitOf(port).isStalled(lane)) {
            node.drop(packet, node.port(port), DropReason.HEAD_OF_QUEUE);
        } else if (queues.waitingLanes(port) == 0
                && table.get(port, FREE_AT) <= node.now()
                && links.credits.allow(port, lane)) {
            transmit(port, lane, packet);
        } else {
            if (queues.bytes(port) >= Congestion.LONG_QUEUE) {
                congestionOf(port).queued(inPortOf(packet), queues.bytes(port));
            }
            queues.add(port, lane, packet, node.now());
            node.recorder().observer().reached(Peak.BUFFER, queues.bytes(port));
            resume(port);
        }
    }

    /** Schedules a port's next transmission. Call it whenever a lane may have become able to send. */
    void resume(int port) {
        if (queues.waitingLanes(port) != 0 && !table.has(port, WAKING)) {
            long time = Math.max(node.now(), table.get(port, FREE_AT));
            table.mark(port, WAKING, true);
            table.set(port, WAKE_AT, time);
            node.wakePort(port, time);
        }
    }

    /** Sends a port's next packet, unless the wake-up is left over from before its link went down. */
    void woke(int port) {
        if (!table.has(port, WAKING) || table.get(port, WAKE_AT) != node.now()) {
            return;
        }
        table.mark(port, WAKING, false);
        int lane = nextLane(port);
        if (lane >= 0) {
            if (table.has(port, HELD_UP)) {
                waitOf(port).end(lane);
            }
            transmit(port, lane, take(port, lane));
            resume(port);
        } else if (queues.waitingLanes(port) != 0) {
            waitOf(port).begin();
        }
    }

    long bytes(int port) {
        return queues.bytes(port);
    }

    void runEnds() {
        Stream.of(congestions).filter(Objects::nonNull).forEach(Congestion::runEnds);
    }

    void linkLost(int port) {
        congestionOf(port).unblock();
        while (queues.waitingLanes(port) != 0) {
            int lane = Integer.numberOfTrailingZeros(queues.waitingLanes(port));
            node.drop(take(port, lane), node.port(port), DropReason.LINK_DOWN);
        }
        waits[port] = null;
        table.mark(port, HELD_UP | WAKING, false);
    }

    private int nextLane(int port) {
        int waiting = queues.waitingLanes(port);
        if (waiting >> Packet.MANAGEMENT_LANE != 0) {
            return Packet.MANAGEMENT_LANE;
        }
        for (int left = waiting; left != 0; ) {
            int later = left & -2 << table.get(port, LAST_SERVED_LANE);
            int lane = Integer.numberOfTrailingZeros(later != 0 ? later : left);
            if (links.credits.allow(port, lane)) {
                table.set(port, LAST_SERVED_LANE, lane);
                return lane;
            }
            left &= ~(1 << lane);
            waitOf(port).watchHeads();
        }
        return -1;
    }

    private void transmit(int port, int lane, Packet packet) {
        if (table.has(port, HELD_UP)) {
            waitOf(port).sent(lane);
        }
        node.release(packet);
        packet.lane = lane;
        links.transmit(port, packet);
    }

    private Packet take(int port, int lane) {
        Packet packet = queues.remove(port, lane, node.now());
        if (queues.waitingLanes(port) == 0 && waits[port] != null) {
            waitOf(port).emptied();
        }
        return packet;
    }

    private CreditWait waitOf(int port) {
        CreditWait wait = waits[port];
        if (wait == null) {
            wait = new CreditWait(
                    node.port(port),
                    queues,
                    congestionOf(port),
                    lane -> node.drop(take(port, lane), node.port(port), DropReason.HEAD_OF_QUEUE));
            waits[port] = wait;
        }
        return wait;
    }

    private Congestion congestionOf(int port) {
        Congestion congestion = congestions[port];
        if (congestion == null) {
            congestion = new Congestion(
                    node.port(port),
                    () -> IntStream.of(queues.waitingDataLanes(port))
                            .flatMap(lane -> queues.packets(port, lane).mapToInt(OutputPorts::inPortOf)));
            congestions[port] = congestion;
        }
        return congestion;
    }

    /** Returns 0 for a packet that occupies no input buffer. */
    private static int inPortOf(Packet packet) {
        return packet.buffered ? packet.port() : 0;
    }
}
