package io.rdmasim.sim.linux.task;

import io.rdmasim.sim.linux.Signal;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;

/** What a process does with a signal, as the kernel's {@code struct sigaction} has it. */
record SignalAction(long handler, long flags, long restorer, long mask) {
    static final SignalAction DEFAULT = new SignalAction(0, 0, 0, 0);
    static final int BYTES = 32;

    private static final long SIG_IGN = 1;
    private static final long SA_NOCLDWAIT = 2;
    private static final long SA_RESTART = 1L << 28;
    private static final long SA_NODEFER = 1L << 30;
    private static final long SA_RESETHAND = 1L << 31;

    static SignalAction of(ByteBuffer struct) {
        return new SignalAction(struct.getLong(), struct.getLong(), struct.getLong(), struct.getLong());
    }

    ByteBuffer toStruct() {
        return UserMemory.newStruct(BYTES)
                .putLong(handler)
                .putLong(flags)
                .putLong(restorer)
                .putLong(mask);
    }

    boolean hasHandler() {
        return handler != 0 && handler != SIG_IGN;
    }

    boolean ignores(int signal) {
        return handler == SIG_IGN || (handler == 0 && Signal.defaultAction(signal) == Signal.DefaultAction.IGNORE);
    }

    boolean reapsChildren() {
        return handler == SIG_IGN || (flags & SA_NOCLDWAIT) != 0;
    }

    boolean restarts() {
        return (flags & SA_RESTART) != 0;
    }

    boolean isOneShot() {
        return (flags & SA_RESETHAND) != 0;
    }

    /** Returns the signals that are blocked while the handler runs. */
    long blocked(int signal) {
        return mask | ((flags & SA_NODEFER) != 0 ? 0 : Signal.bit(signal));
    }
}
