package io.rdmasim.sim.fabric;

import static io.rdmasim.api.Time.NANOSECOND;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.EmbeddedTimer;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PortCounter;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Follows a switch port that lacks credit. It counts the time lost, and drops the packets that exceed the head-of-queue
 * lifetime, which breaks a credit deadlock for a while.
 */
final class CreditWait extends EmbeddedTimer {
    /** A stalled lane discards all packets for this many head-of-queue lifetimes. */
    private static final int STALL_LIFETIMES = 8;

    private final Port port;
    private final Node node;
    private final LaneQueues queues;
    private final Congestion congestion;
    private final IntConsumer dropHead;

    // These are indexed by lane, and are empty until a packet expires.
    private int[] expiredInARow = {};
    private long[] stalledUntil = {};

    private long starvedSince = Time.NEVER;

    /** {@code dropHead} discards the first packet of a lane. */
    CreditWait(Port port, LaneQueues queues, Congestion congestion, IntConsumer dropHead) {
        super(port.node().hardwareClock());
        this.port = port;
        this.queues = queues;
        this.congestion = congestion;
        this.dropHead = dropHead;
        node = port.node();
    }

    boolean isStalled(int lane) {
        return lane < stalledUntil.length && node.now() < stalledUntil[lane];
    }

    /** Notes that no waiting lane has credit, if that is new. */
    void begin() {
        if (starvedSince == Time.NEVER) {
            starvedSince = node.now();
            block();
            node.recorder().count(Counter.CREDIT_STALLS);
        }
    }

    /** Notes that a queued packet is about to leave. Management packets need no credit, so they end no block. */
    void end(int lane) {
        if (lane != Packet.MANAGEMENT_LANE) {
            congestion.unblock(longBlock());
        }
        countWait();
    }

    void sent(int lane) {
        if (lane < expiredInARow.length) {
            expiredInARow[lane] = 0;
        }
        setHeldUp(expiredInARow.length > 0 || congestion.isBlocked());
    }

    void emptied() {
        cancelTimer();
        countWait();
    }

    /** Starts timing the first packet of each lane, unless that is under way. */
    void watchHeads() {
        if (!isTimerArmed()) {
            long first = Time.NEVER;
            for (int lane : queues.waitingDataLanes(port.row())) {
                first = Math.min(first, deadlineOf(lane));
            }
            armTimer(first == Time.NEVER ? first : Math.max(0, first - node.now()));
        }
    }

    private void block() {
        setHeldUp(true);
        congestion.block();
    }

    private void setHeldUp(boolean heldUp) {
        node.links.table.mark(port.row(), LinkTable.HELD_UP, heldUp);
    }

    private void countWait() {
        if (starvedSince != Time.NEVER) {
            port.count(PortCounter.TRANSMIT_WAIT, (node.now() - starvedSince) / NANOSECOND);
            starvedSince = Time.NEVER;
        }
    }

    @Override
    protected void timerExpired() {
        for (int lane : queues.waitingDataLanes(port.row())) {
            if (deadlineOf(lane) <= node.now()) {
                expire(lane);
            }
        }
        if (IntStream.of(queues.waitingDataLanes(port.row())).anyMatch(lane -> !port.hasCredit(lane))) {
            block();
        }
        watchHeads();
    }

    private void expire(int lane) {
        expiredInARow = Arrays.copyOf(expiredInARow, Packet.MANAGEMENT_LANE);
        stalledUntil = Arrays.copyOf(stalledUntil, Packet.MANAGEMENT_LANE);
        setHeldUp(true);
        congestion.unblock(longBlock());
        boolean stalls = ++expiredInARow[lane] == port.settings().stallCount();
        do {
            dropHead.accept(lane);
        } while (stalls && (queues.waitingLanes(port.row()) >> lane & 1) == 1);
        if (stalls) {
            expiredInARow[lane] = 0;
            stalledUntil[lane] = node.now() + STALL_LIFETIMES * port.settings().headOfQueueLife();
        }
    }

    /** A credit loop lasts only until a packet's lifetime runs out, so a short lifetime makes shorter blocks count. */
    private long longBlock() {
        return Math.min(Congestion.LONG_BLOCK, port.settings().headOfQueueLife() / 2);
    }

    private long deadlineOf(int lane) {
        return Time.plus(queues.headSince(port.row(), lane), port.settings().headOfQueueLife());
    }
}
