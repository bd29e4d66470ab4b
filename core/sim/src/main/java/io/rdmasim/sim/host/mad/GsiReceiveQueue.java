package io.rdmasim.sim.host.mad;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.EmbeddedTimer;
import io.rdmasim.sim.wire.Packet;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * The receives that ib_mad has posted on one port's QP 1. One worker hands each MAD to its agent and then posts that
 * receive again (ib_mad_recv_done), so a burst that outruns the worker finds none.
 */
public final class GsiReceiveQueue extends EmbeddedTimer {
    /** IB_MAD_QP_RECV_SIZE, the default of ib_core's recv_queue_size. */
    public static final int DEFAULT_SIZE = 512;

    /** IB_MAD_QP_MIN_SIZE and IB_MAD_QP_MAX_SIZE. */
    public static final int MIN_SIZE = 64;

    public static final int MAX_SIZE = 8192;

    private final int size;
    private final LongSupplier handlingTime;
    private final Consumer<Packet> handler;
    private final ArrayDeque<Packet> waiting = new ArrayDeque<>(0);
    private long busyUntil;

    public GsiReceiveQueue(Clock clock, int size, LongSupplier handlingTime, Consumer<Packet> handler) {
        super(clock);
        this.size = size;
        this.handlingTime = handlingTime;
        this.handler = handler;
    }

    /** Returns false if no receive is posted. */
    public boolean offer(Packet packet) {
        if (waiting.isEmpty() && clock.now() >= busyUntil) {
            handle(packet);
            return true;
        }
        // The MAD that the worker is busy with holds a receive too.
        if (waiting.size() + 1 >= size) {
            return false;
        }
        waiting.add(packet);
        if (!isTimerArmed()) {
            armTimer(busyUntil - clock.now());
        }
        return true;
    }

    /** Drops the MADs that have not been handled, and passes each to {@code lost}. */
    public void discard(Consumer<Packet> lost) {
        cancelTimer();
        while (!waiting.isEmpty()) {
            lost.accept(waiting.remove());
        }
    }

    @Override
    protected void timerExpired() {
        handle(waiting.remove());
        if (!waiting.isEmpty()) {
            armTimer(busyUntil - clock.now());
        }
    }

    private void handle(Packet packet) {
        busyUntil = clock.now() + handlingTime.getAsLong();
        handler.accept(packet);
    }
}
