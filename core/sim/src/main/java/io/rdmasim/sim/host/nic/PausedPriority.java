package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.fabric.Congestion;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.wire.Packet;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One priority of an adapter's port that has been paused, with the packets and the send queues that wait for it. */
final class PausedPriority {
    final SendQueues waiting = new SendQueues();

    private final Timer expiry;
    private final Congestion congestion;
    private final Consumer<PausedPriority> resumed;

    PausedPriority(Port port, Clock clock, Consumer<PausedPriority> resumed) {
        this.resumed = resumed;
        expiry = clock.timer(this::resume);
        congestion = new Congestion(port, () -> IntStream.of(0));
    }

    boolean isPaused() {
        return expiry.isArmed();
    }

    /** Pauses the priority, or with a duration of 0 resumes it. */
    void pauseFor(long duration) {
        if (duration > 0) {
            expiry.arm(duration);
        } else {
            resume();
        }
    }

    void hold(Packet packet) {
        waiting.addUrgent(packet);
        congestion.block();
    }

    void hold(PacketSource source) {
        waiting.addSource(source);
        congestion.block();
    }

    void runEnds() {
        congestion.runEnds();
    }

    private void resume() {
        expiry.cancel();
        congestion.unblock();
        resumed.accept(this);
    }
}
