package io.rdmasim.sim.fabric.ethernet;

import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Congestion;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.RoceSettings;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Peak;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.Pause;
import io.rdmasim.sim.wire.PortState;
import java.util.ArrayDeque;

/**
 * One port's share of a switch's buffer. Without PFC it limits the bytes that wait to leave by the port. With PFC it
 * limits the bytes that came in by the port, by pausing the sender, and has headroom for the data still in flight.
 */
final class PortBuffer {

    /** The frames of headroom, for the frame that triggers a pause and those being sent at both ends meanwhile. */
    private static final int HEADROOM_FRAMES = 4;

    private static final int FRAME_OVERHEAD_BYTES = 150;

    private record Waiting(Frame frame, PortBuffer from) {}

    private final Node node;
    private final Port port;
    private final boolean pfc;
    private final long fullBytes;
    private final long resumeBytes;
    private final long headroomBytes;
    private final ArrayDeque<Waiting> queue = new ArrayDeque<>(1);
    private final Timer portFree;
    private final Timer renewPause;
    private final Congestion congestion;
    private long outboundBytes;
    private long inboundBytes;
    private long pausedUntil;

    PortBuffer(Node node, Port port, RoceSettings settings) {
        this.node = node;
        this.port = port;
        pfc = settings.pfc();
        long roundTripBytes = port.rate().bytesIn(2 * port.link().latency());
        fullBytes = roundTripBytes + settings.bufferBytes();
        resumeBytes = roundTripBytes + settings.bufferBytes() / 2;
        headroomBytes = roundTripBytes + HEADROOM_FRAMES * (port.mtu() + (long) FRAME_OVERHEAD_BYTES);
        portFree = node.hardwareClock().timer(this::sendNext);
        renewPause = node.hardwareClock().timer(this::pauseSender);
        congestion = new Congestion(port, () -> queue.stream().mapToInt(waiting -> waiting.from.port.number()));
    }

    void send(Frame frame, PortBuffer from) {
        int bytes = frame.wireLength();
        if (port.state() == PortState.DOWN) {
            node.drop(frame, port, DropReason.LINK_DOWN);
        } else if (queue.isEmpty() && readyAt() <= node.now()) {
            port.link().transmit(frame);
        } else if (pfc
                ? from.inboundBytes + bytes > from.fullBytes + from.headroomBytes
                : outboundBytes + bytes > fullBytes) {
            node.drop(frame, port, DropReason.BUFFER_FULL);
        } else {
            queue.add(new Waiting(frame, from));
            congestion.queued(from.port.number(), outboundBytes);
            outboundBytes += bytes;
            from.hold(bytes);
            node.recorder().observer().reached(Peak.BUFFER, outboundBytes);
            if (!portFree.isArmed()) {
                awaitPort();
            }
        }
    }

    /** Stops transmitting for the time that a pause frame from the far end requests. */
    void pauseFor(long duration) {
        pausedUntil = node.now() + duration;
        congestion.setPaused(duration > 0);
        awaitPort();
    }

    long bytes() {
        return outboundBytes;
    }

    void runEnds() {
        congestion.runEnds();
    }

    void linkLost() {
        congestion.unblock();
        pausedUntil = 0;
        renewPause.cancel();
        portFree.cancel();
        while (!queue.isEmpty()) {
            node.drop(take(), port, DropReason.LINK_DOWN);
        }
    }

    private void sendNext() {
        if (readyAt() <= node.now()) {
            port.link().transmit(take());
        }
        awaitPort();
    }

    private Frame take() {
        Waiting next = queue.remove();
        outboundBytes -= next.frame.wireLength();
        next.from.hold(-next.frame.wireLength());
        return next.frame;
    }

    private void awaitPort() {
        if (!queue.isEmpty()) {
            portFree.arm(Math.max(0, readyAt() - node.now()));
        }
    }

    private long readyAt() {
        return Math.max(pausedUntil, port.link().freeAt());
    }

    private void hold(int bytes) {
        inboundBytes += bytes;
        if (pfc && bytes > 0 && inboundBytes > fullBytes && !renewPause.isArmed()) {
            pauseSender();
        } else if (renewPause.isArmed() && inboundBytes <= resumeBytes) {
            renewPause.cancel();
            tellSender(Pause.RESUME);
        }
    }

    /** Sends a pause frame. A pause expires, so it is renewed when half of it has passed. */
    private void pauseSender() {
        node.recorder().count(Counter.PFC_PAUSES);
        tellSender(Pause.LONGEST);
        renewPause.arm(Pause.LONGEST.duration(port.rate()) / 2);
    }

    private void tellSender(Pause pause) {
        Recorder recorder = node.recorder();
        if (recorder.isTracing()) {
            recorder.emit(new FabricEvent.PfcPause(recorder.now(), recorder.node(), port.number(), pause.quanta()));
        }
        port.link().transmit(pause.from(Addresses.mac(node.id(), 0)));
    }
}
