package io.rdmasim.sim.linux.task;

import io.rdmasim.sim.linux.Signal;
import org.jspecify.annotations.Nullable;

/** One thread's signal mask, and the delivery of signals to it. */
final class ThreadSignals {
    /** The signals that a thread can neither block nor take from its queue. */
    static final long UNBLOCKABLE = Signal.bit(Signal.SIGKILL) | Signal.bit(Signal.SIGSTOP);

    final PendingSignals pending = new PendingSignals();

    private final ProcessSignals shared;
    private long mask;

    ThreadSignals(ProcessSignals shared, long mask) {
        this.shared = shared;
        this.mask = mask;
    }

    long mask() {
        return mask;
    }

    void setMask(long wanted) {
        mask = wanted & ~UNBLOCKABLE;
    }

    boolean blocks(int signal) {
        return (mask & Signal.bit(signal)) != 0;
    }

    long pendingSet() {
        return pending.set() | shared.pending.set();
    }

    boolean isDeliverable() {
        return (pendingSet() & ~mask) != 0;
    }

    /** Removes and returns a pending signal of a set, or null. */
    @Nullable
    SignalInfo take(long wanted) {
        SignalInfo own = pending.take(wanted);
        return own != null ? own : shared.pending.take(wanted);
    }

    /** Acts on the deliverable signals up to the first that has a handler, and returns that one. The process may die of one. */
    @Nullable
    SignalInfo takeForHandler() {
        for (SignalInfo info = take(~mask); info != null; info = take(~mask)) {
            int signal = info.signal();
            SignalAction action = shared.action(signal);
            if (action.hasHandler()) {
                return info;
            }
            if (action.ignores(signal)) {
                continue;
            }
            if (Signal.defaultAction(signal) != Signal.DefaultAction.STOP) {
                shared.process.die(signal);
                return null;
            }
            shared.process.setStopped(true);
        }
        return null;
    }

    /** A fault cannot be ignored or put off, so without a handler that may run now it kills the process. */
    boolean canHandleFault(int signal) {
        return shared.action(signal).hasHandler() && !blocks(signal);
    }

    /** Sets the mask for a signal's handler, and returns the handler's address. */
    long enterHandler(int signal) {
        SignalAction action = shared.action(signal);
        setMask(mask | action.blocked(signal));
        if (action.isOneShot()) {
            shared.setAction(signal, SignalAction.DEFAULT);
        }
        return action.handler();
    }
}
