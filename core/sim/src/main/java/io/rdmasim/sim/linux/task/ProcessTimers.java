package io.rdmasim.sim.linux.task;

import static io.rdmasim.sim.linux.Errnos.EAGAIN;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.linux.IntervalTimer;
import io.rdmasim.sim.linux.Signal;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntConsumer;

/** A process's timers that send signals: its alarm, and those of timer_create. */
final class ProcessTimers {
    private static final int MAX_POSIX_TIMERS = 1024;

    /** A timer of timer_create, and the clock that its absolute times are on. */
    record PosixTimer(IntervalTimer timer, int clockId) {}

    final IntervalTimer alarm;

    private final Clock clock;
    private final NavigableMap<Integer, PosixTimer> posix = new TreeMap<>();
    private int nextId;

    ProcessTimers(Clock clock, ProcessSignals signals) {
        this.clock = clock;
        alarm = new IntervalTimer(clock, () -> signals.send(SignalInfo.fromKernel(Signal.SIGALRM), null));
    }

    /** Adds a timer, whose action is given its id, and returns that id. */
    int create(int clockId, IntConsumer onExpiry) {
        require(posix.size() < MAX_POSIX_TIMERS, EAGAIN);
        int id = nextId++;
        posix.put(id, new PosixTimer(new IntervalTimer(clock, () -> onExpiry.accept(id)), clockId));
        return id;
    }

    PosixTimer get(int id) {
        PosixTimer timer = posix.get(id);
        if (timer == null) {
            throw error(EINVAL);
        }
        return timer;
    }

    void delete(int id) {
        get(id).timer.set(0, 0);
        posix.remove(id);
    }

    void deletePosixTimers() {
        List.copyOf(posix.keySet()).forEach(this::delete);
    }

    void stop() {
        alarm.set(0, 0);
        deletePosixTimers();
    }
}
