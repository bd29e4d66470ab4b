package io.rdmasim.sim.fabric.ethernet;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.RoceSettings;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Pause;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One port of a switch, with a queue for each priority that has been used. The queues share the link equally by bytes. */
final class PortBuffer {
    /** The frames of headroom, for the frame that triggers a pause and those being sent at both ends meanwhile. */
    private static final int HEADROOM_FRAMES = 4;

    private static final int FRAME_OVERHEAD_BYTES = 150;

    final Node node;
    final Port port;
    final RoceSettings settings;

    // These limits hold for each priority.
    final long fullBytes;
    final long resumeBytes;
    final long headroomBytes;

    /** The storms in force, which keep the port from letting its neighbour resume. */
    final List<PauseStorm> storms = new ArrayList<>(0);

    private final @Nullable EcnMarker marker;
    private final Timer portFree;
    private final @Nullable PriorityBuffer[] priorities = new PriorityBuffer[TrafficClass.PRIORITIES];

    /** A bit for each priority that has frames. */
    private int waiting;

    /** The turn of the frame that left last, as in start-time fair queueing. */
    private long turn;

    private int overflowedClass = Integer.MIN_VALUE;

    PortBuffer(Node node, Port port, RoceSettings settings, @Nullable EcnMarker marker) {
        this.node = node;
        this.port = port;
        this.settings = settings;
        this.marker = marker;
        long roundTripBytes = port.rate().bytesIn(2 * port.link().latency());
        fullBytes = roundTripBytes + settings.bufferBytes();
        resumeBytes = roundTripBytes + settings.bufferBytes() / 2;
        headroomBytes = roundTripBytes + HEADROOM_FRAMES * (port.mtu() + (long) FRAME_OVERHEAD_BYTES);
        portFree = node.hardwareClock().timer(this::sendNext);
    }

    void send(Frame frame, PortBuffer from) {
        int priority = TrafficClass.priority(frame);
        PriorityBuffer queue = priorities[priority];
        if (port.state() == PortState.DOWN) {
            node.drop(frame, port, DropReason.LINK_DOWN);
        } else if (waiting == 0 && port.link().freeAt() <= node.now() && (queue == null || !queue.isPaused())) {
            port.transmit(frame);
        } else {
            enqueue(frame, priority, from.of(priority));
        }
    }

    /** Obeys a pause frame from the far end. */
    void pause(Pause pause) {
        TrafficClass.prioritiesIn(pause.priorities())
                .forEach(priority -> of(priority).pauseFor(pause.duration(port.rate())));
        awaitPort();
    }

    long bytes() {
        return used().mapToLong(PriorityBuffer::bytes).sum();
    }

    void runEnds() {
        used().forEach(PriorityBuffer::runEnds);
    }

    void linkLost() {
        portFree.cancel();
        used().forEach(PriorityBuffer::linkLost);
    }

    void emptied(int priority) {
        waiting &= ~(1 << priority);
    }

    private void enqueue(Frame frame, int priority, PriorityBuffer from) {
        PriorityBuffer queue = of(priority);
        if (queue.isDiscarding()) {
            node.drop(frame, port, DropReason.PFC_WATCHDOG);
        } else if (!queue.hasRoom(frame, from)) {
            recordOverflow(frame, priority);
            node.drop(frame, port, DropReason.BUFFER_FULL);
        } else {
            queue.add(frame, from);

            if ((waiting >> priority & 1) == 0) {
                waiting |= 1 << priority;
                queue.turn = Math.max(queue.turn, turn);
                awaitPort();
            }
        }
    }

    private void sendNext() {
        PriorityBuffer next = null;
        for (int left = waiting; left != 0; left &= left - 1) {
            PriorityBuffer queue = of(Integer.numberOfTrailingZeros(left));
            if (!queue.isPaused() && (next == null || queue.turn <= next.turn)) {
                next = queue;
            }
        }
        if (next != null && port.link().freeAt() <= node.now()) {
            Frame frame = next.takeToSend();
            turn = next.turn;
            next.turn += frame.wireLength();
            if (marker != null) {
                marker.consider(frame, port, next.bytes());
            }
            port.transmit(frame);
        }
        awaitPort();
    }

    private void awaitPort() {
        long resumed = Time.NEVER;
        for (int left = waiting; left != 0; left &= left - 1) {
            resumed = Math.min(resumed, of(Integer.numberOfTrailingZeros(left)).pausedUntil());
        }
        if (waiting != 0) {
            portFree.arm(Math.max(0, Math.max(resumed, port.link().freeAt()) - node.now()));
        }
    }

    /** Records the class of a drop, if another class might have been spared. */
    private void recordOverflow(Frame frame, int priority) {
        int trafficClass = frame instanceof Packet packet && packet.route().isRoceV2()
                ? packet.route().trafficClass()
                : -1;
        int lossless = settings.lossless();
        if (trafficClass != overflowedClass && lossless != 0 && lossless != TrafficClass.ALL_PRIORITIES) {
            overflowedClass = trafficClass;
            node.recorder()
                    .emit(new FabricEvent.Overflow(
                            node.now(), node.id(), port.number(), trafficClass, priority, lossless));
        }
    }

    private PriorityBuffer of(int priority) {
        PriorityBuffer buffer = priorities[priority];
        if (buffer == null) {
            buffer = new PriorityBuffer(this, priority);
            priorities[priority] = buffer;
        }
        return buffer;
    }

    private Stream<PriorityBuffer> used() {
        return Stream.of(priorities).filter(Objects::nonNull);
    }
}
