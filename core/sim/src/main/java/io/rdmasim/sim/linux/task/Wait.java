package io.rdmasim.sim.linux.task;

import java.util.function.BooleanSupplier;

/** What a thread waits for. It is thrown, to leave the call that cannot finish. */
final class Wait extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** How the thread waits. */
    enum Kind {
        /** Asleep, in a call that SA_RESTART restarts. */
        RESTARTABLE,
        /** Asleep, in a call that any signal handler interrupts. */
        INTERRUPTIBLE,
        /** Busy-polling, which is simulated by leaving out the polls. */
        POLLING,
        /** In a loop that reads memory and makes no calls. */
        SPINNING
    }

    final Kind kind;
    final transient BooleanSupplier ready;
    final long deadline;

    Wait(Kind kind, BooleanSupplier ready, long deadline) {
        super(null, null, false, false);
        this.kind = kind;
        this.ready = ready;
        this.deadline = deadline;
    }

    boolean isAsleep() {
        return kind == Kind.RESTARTABLE || kind == Kind.INTERRUPTIBLE;
    }
}
