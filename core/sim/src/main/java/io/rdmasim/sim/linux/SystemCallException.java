package io.rdmasim.sim.linux;

/** Ends a system call with an errno. It is ordinary control flow, so it has no stack trace. */
public final class SystemCallException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final int errno;

    SystemCallException(int errno) {
        super("errno " + errno, null, false, false);
        this.errno = errno;
    }

    public int errno() {
        return errno;
    }
}
