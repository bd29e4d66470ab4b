package io.rdmasim.sim.fabric.ethernet;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.fabric.Congestion;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Peak;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Frame;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * One priority's share of a port's buffer. A lossy one limits the bytes that wait to leave by the port. A lossless one limits
 * the bytes that came in by the port, by pausing the sender, and has headroom for the data still in flight.
 */
final class PriorityBuffer {
    private record Waiting(Frame frame, PriorityBuffer from) {}

    /** When the next frame is due among the port's priorities, in bytes sent. */
    long turn;

    private final PortBuffer owner;
    private final Node node;
    private final Port port;
    private final int priority;
    private final boolean lossless;
    private final ArrayDeque<Waiting> queue = new ArrayDeque<>(1);
    private final Timer renewPause;
    private final @Nullable Timer watchdog;
    private final Congestion congestion;
    private long outboundBytes;
    private long inboundBytes;
    private long pausedUntil;

    /** Whether the current pause has held up a frame. */
    private boolean stalled;

    /** Whether the watchdog has fired during the current pause. */
    private boolean abandoned;

    PriorityBuffer(PortBuffer owner, int priority) {
        this.owner = owner;
        this.priority = priority;
        node = owner.node;
        port = owner.port;
        lossless = (owner.settings.lossless() >> priority & 1) == 1;
        renewPause = node.hardwareClock().timer(this::pauseSender);
        watchdog = owner.settings.pfcWatchdog() == Time.NEVER
                ? null
                : node.hardwareClock().timer(this::watchdogExpired);
        congestion = new Congestion(port, () -> queue.stream().mapToInt(waiting -> waiting.from.port.number()));
    }

    long bytes() {
        return outboundBytes;
    }

    long pausedUntil() {
        return pausedUntil;
    }

    boolean isPaused() {
        return pausedUntil > node.now();
    }

    boolean isDiscarding() {
        return abandoned && isPaused();
    }

    boolean hasRoom(Frame frame, PriorityBuffer from) {
        return lossless
                ? from.inboundBytes + frame.wireLength() <= from.owner.fullBytes + from.owner.headroomBytes
                : outboundBytes + frame.wireLength() <= owner.fullBytes;
    }

    void add(Frame frame, PriorityBuffer from) {
        queue.add(new Waiting(frame, from));
        congestion.queued(from.port.number(), outboundBytes);
        outboundBytes += frame.wireLength();
        from.hold(frame.wireLength());
        node.recorder().observer().reached(Peak.BUFFER, outboundBytes);
        noteStall();
    }

    Frame takeToSend() {
        // A pause that expires ends without a frame to say so.
        endStall();
        return take();
    }

    /** Stops the queue for the time that a pause frame asks. A duration of 0 resumes it. */
    void pauseFor(long duration) {
        if (duration == 0 || !isPaused()) {
            endStall();
        }
        pausedUntil = node.now() + duration;
        noteStall();
    }

    void runEnds() {
        congestion.runEnds();
    }

    void linkLost() {
        pauseFor(0);
        renewPause.cancel();
        dropAll(DropReason.LINK_DOWN);
    }

    private void noteStall() {
        if (!stalled && isPaused() && !queue.isEmpty()) {
            stalled = true;
            congestion.block();
            if (watchdog != null) {
                watchdog.arm(owner.settings.pfcWatchdog());
            }
        }
    }

    private void endStall() {
        if (stalled) {
            stalled = false;
            abandoned = false;
            congestion.unblock();
            if (watchdog != null) {
                watchdog.cancel();
            }
        }
    }

    private void watchdogExpired() {
        if (isPaused()) {
            abandoned = true;
            congestion.unblock(0);
            node.recorder().count(Counter.PFC_WATCHDOG_FIRED);
            node.recorder()
                    .emit(new FabricEvent.WatchdogFired(
                            node.now(), node.id(), port.number(), priority, node.now() - owner.settings.pfcWatchdog()));
            dropAll(DropReason.PFC_WATCHDOG);
        }
    }

    private void dropAll(DropReason reason) {
        while (!queue.isEmpty()) {
            node.drop(take(), port, reason);
        }
    }

    private Frame take() {
        Waiting next = queue.remove();
        outboundBytes -= next.frame.wireLength();
        next.from.hold(-next.frame.wireLength());
        if (queue.isEmpty()) {
            owner.emptied(priority);
        }
        return next.frame;
    }

    private void hold(int bytes) {
        inboundBytes += bytes;
        if (lossless && bytes > 0 && inboundBytes > owner.fullBytes && !renewPause.isArmed()) {
            pauseSender();
        } else if (renewPause.isArmed() && inboundBytes <= owner.resumeBytes) {
            renewPause.cancel();
            if (owner.storms.stream().noneMatch(storm -> storm.pauses(priority))) {
                PauseFrames.resume(node, port, 1 << priority);
            }
        }
    }

    private void pauseSender() {
        renewPause.arm(PauseFrames.pause(node, port, 1 << priority));
    }
}
