package io.rdmasim.sim.linux;

/** Is told what a real program does, together with the processes that it forks. */
public interface JobObserver {
    /** The program has written to its standard output, which is stream 1, or its standard error, which is stream 2. */
    void output(int stream, byte[] bytes);

    /** The program has used something that is not simulated, such as "the system call io_uring_setup". Each is told once. */
    void unsupported(String what);

    /**
     * The first process has failed, or all processes have ended. The status is that of the first. This is not called when a
     * fault kills the app.
     */
    void ended(ExitStatus status);
}
