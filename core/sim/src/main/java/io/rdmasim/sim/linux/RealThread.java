package io.rdmasim.sim.linux;

/**
 * A real thread, which stands in a system call. Each method that returns a {@link Request} lets it run up to its next one.
 * Times are in nanoseconds from the start of the run.
 */
public interface RealThread {
    /** How many bytes there are at {@link #scratch}. */
    int SCRATCH_BYTES = 1 << 17;

    /** Why a thread has stopped. */
    enum Kind {
        SYSTEM_CALL,
        /** It has only been reading clocks for a while. */
        YIELD,
        /** It has taken several spin locks in a row, the last at the address in the first argument. */
        POLL,
        /** It is in a loop that cannot end until memory changes. The first argument is 1 if it has not left that loop since it last said so. */
        SPIN,
        /** An instruction has raised the signal in the first argument. */
        FAULT,
        /** A signal handler has returned. The first argument is the signal mask to restore. */
        HANDLER_RETURNED,
        /** Its process has died without a call. The first argument is the exit code, or -1 if that is not known. */
        GONE
    }

    /** What a thread asks for. {@code number} is that of a system call. */
    @SuppressWarnings("ArrayRecordComponent") // Requests are never compared.
    record Request(Kind kind, long time, long number, long[] args) {}

    /**
     * A signal handler to run.
     *
     * @param info the address of a {@code siginfo_t}, or 0 for that of the fault which the thread has just reported
     * @param mask the signal mask to restore afterwards
     * @param restart whether the thread then makes its call again; otherwise the call returns {@code result}
     */
    record Handler(long address, int signal, long info, long mask, boolean restart, long result) {}

    RealProcess process();

    /** The address of memory that belongs to this thread and that the program does not use. */
    long scratch();

    /** The address at which the C library keeps the id of a process's first thread, or 0. */
    long tidAddress();

    /** Returns from the call. */
    Request resume(long time, long result);

    Request runHandler(long time, Handler handler);

    /** Makes a real call in place of the present one, and returns from that with the result. */
    Request pass(long time, SystemCall number, long... args);

    /** Makes a real call and returns the result, while the thread stays in its present call. */
    long execute(SystemCall number, long... args);

    /** Makes a thread or a process, which stands in the same call. It fails with an errno if the real kernel does. */
    RealThread cloneThread(long flags, long stack, long tls);

    /** Replaces the process's program and returns its new thread, or fails with an errno. The arguments are addresses. */
    RealThread exec(long path, long arguments, long environment);

    /** Ends the thread, and returns when it no longer uses the process's memory. */
    void exit();

    /** Takes what the dynamic loader has printed before the shim could run, such as a missing library's name. */
    byte[] loaderOutput();
}
