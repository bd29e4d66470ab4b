package io.rdmasim.sim.fabric;

import static io.rdmasim.api.Time.NANOSECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Peak;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PortCounter;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The packets that wait to leave a switch by one port. A waiting packet still occupies the buffer of its input port, so
 * congestion here causes back pressure there. VL15 has priority, and the data lanes that have credit are served round
 * robin.
 */
final class OutputQueue {
    /** A stalled lane discards all packets for this many head-of-queue lifetimes. */
    private static final int STALL_LIFETIMES = 8;

    /** The queue of one virtual lane, linked through {@link Packet#behind}. */
    private static final class Lane {
        @Nullable
        Packet head;

        @Nullable
        Packet tail;

        long headSince;
        int expiredInARow;
        long stalledUntil;
    }

    private final Node node;
    private final Port port;
    private final Timer portFree;
    private final Timer headExpires;
    private final Congestion congestion;
    private final @Nullable Lane[] lanes = new Lane[Packet.MANAGEMENT_LANE + 1];

    /** A bit for each lane that has packets. */
    private int waiting;

    private int lastServed;
    private long bytes;
    private long starvedSince = Time.NEVER;

    OutputQueue(Node node, Port port) {
        this.node = node;
        this.port = port;
        portFree = node.hardwareClock().timer(this::sendNext);
        headExpires = node.hardwareClock().timer(this::expire);
        congestion = new Congestion(port, this::waitingFrom);
    }

    void add(Packet packet, int number) {
        Lane lane = lanes[number];
        if (lane != null && node.now() < lane.stalledUntil) {
            node.drop(packet, port, DropReason.HEAD_OF_QUEUE);
        } else if (waiting == 0 && port.link().freeAt() <= node.now() && port.hasCredit(number)) {
            transmit(packet, number);
        } else {
            enqueue(packet, number);
            resume();
        }
    }

    /** Schedules the next transmission. Call it whenever a lane may have become able to send. */
    void resume() {
        if (waiting != 0 && !portFree.isArmed()) {
            portFree.arm(Math.max(0, port.link().freeAt() - node.now()));
        }
    }

    int prefetch() {
        Lane lane = lanes[0];
        Packet head = lane == null ? null : lane.head;
        int sum = portFree.isArmed() || headExpires.isArmed() ? 1 : 0;
        return head == null
                ? sum
                : sum
                        + head.prefetch()
                        + (head.behind == null ? 0 : head.behind.prefetch())
                        + requireNonNull(requireNonNull(lane).tail).prefetch();
    }

    long bytes() {
        return bytes;
    }

    void runEnds() {
        congestion.runEnds();
    }

    void linkLost() {
        congestion.unblock();
        while (waiting != 0) {
            node.drop(take(Integer.numberOfTrailingZeros(waiting)), port, DropReason.LINK_DOWN);
        }
        Arrays.fill(lanes, null);
        portFree.cancel();
    }

    private void enqueue(Packet packet, int number) {
        if (lanes[number] == null) {
            lanes[number] = new Lane();
        }
        Lane lane = lane(number);
        if (lane.tail == null) {
            lane.head = packet;
            lane.headSince = node.now();
        } else {
            lane.tail.behind = packet;
        }
        lane.tail = packet;
        waiting |= 1 << number;
        congestion.queued(inPortOf(packet), bytes);
        bytes += packet.wireLength();
        node.recorder().observer().reached(Peak.BUFFER, bytes);
    }

    private void sendNext() {
        int number = nextLane();
        if (number >= 0) {
            // Management packets need no credit, so one that passes does not end a block.
            if (number != Packet.MANAGEMENT_LANE) {
                congestion.unblock(longBlock());
            }
            endStarvation();
            transmit(take(number), number);
            resume();
        } else if (waiting != 0 && starvedSince == Time.NEVER) {
            starvedSince = node.now();
            congestion.block();
            node.recorder().count(Counter.CREDIT_STALLS);
        }
    }

    private int nextLane() {
        if (waiting >> Packet.MANAGEMENT_LANE != 0) {
            return Packet.MANAGEMENT_LANE;
        }
        for (int left = waiting; left != 0; ) {
            int later = left & -2 << lastServed;
            int number = Integer.numberOfTrailingZeros(later != 0 ? later : left);
            if (port.hasCredit(number)) {
                lastServed = number;
                return number;
            }
            left &= ~(1 << number);
            if (!headExpires.isArmed()) {
                watchHeads();
            }
        }
        return -1;
    }

    private void transmit(Packet packet, int number) {
        if (lanes[number] != null) {
            lane(number).expiredInARow = 0;
        }
        node.release(packet);
        packet.lane = number;
        port.link().transmit(packet);
    }

    private Packet take(int number) {
        Lane lane = lane(number);
        Packet packet = requireNonNull(lane.head);
        lane.head = packet.behind;
        packet.behind = null;
        bytes -= packet.wireLength();
        lane.headSince = node.now();
        if (lane.head == null) {
            lane.tail = null;
            waiting &= ~(1 << number);
        }
        if (waiting == 0) {
            headExpires.cancel();
            endStarvation();
        }
        return packet;
    }

    private void endStarvation() {
        if (starvedSince != Time.NEVER) {
            port.count(PortCounter.TRANSMIT_WAIT, (node.now() - starvedSince) / NANOSECOND);
            starvedSince = Time.NEVER;
        }
    }

    private void watchHeads() {
        long first = waitingDataLanes().mapToLong(this::deadlineOf).min().orElse(Time.NEVER);
        headExpires.arm(first == Time.NEVER ? first : Math.max(0, first - node.now()));
    }

    /** Drops the packets that have exceeded the head-of-queue lifetime. This breaks a credit deadlock for a while. */
    private void expire() {
        for (int number : waitingDataLanes()
                .filter(each -> deadlineOf(each) <= node.now())
                .toArray()) {
            Lane lane = lane(number);
            congestion.unblock(longBlock());
            boolean stalls = ++lane.expiredInARow == port.settings().stallCount();
            do {
                node.drop(take(number), port, DropReason.HEAD_OF_QUEUE);
            } while (stalls && lane.head != null);
            if (stalls) {
                lane.expiredInARow = 0;
                lane.stalledUntil =
                        node.now() + STALL_LIFETIMES * port.settings().headOfQueueLife();
            }
        }
        if (waitingDataLanes().anyMatch(number -> !port.hasCredit(number))) {
            congestion.block();
        }
        watchHeads();
    }

    /** A credit loop lasts only until a packet's lifetime runs out, so a short lifetime makes shorter blocks count. */
    private long longBlock() {
        return Math.min(Congestion.LONG_BLOCK, port.settings().headOfQueueLife() / 2);
    }

    private IntStream waitingFrom() {
        return waitingDataLanes()
                .boxed()
                .flatMap(number -> Stream.iterate(lane(number).head, Objects::nonNull, packet -> packet.behind))
                .mapToInt(OutputQueue::inPortOf);
    }

    /** Returns 0 for a packet that occupies no input buffer. */
    private static int inPortOf(Packet packet) {
        return packet.buffered ? packet.port() : 0;
    }

    private IntStream waitingDataLanes() {
        return IntStream.range(0, Packet.MANAGEMENT_LANE).filter(number -> (waiting >> number & 1) == 1);
    }

    private long deadlineOf(int number) {
        return Time.plus(lane(number).headSince, port.settings().headOfQueueLife());
    }

    private Lane lane(int number) {
        return requireNonNull(lanes[number]);
    }
}
