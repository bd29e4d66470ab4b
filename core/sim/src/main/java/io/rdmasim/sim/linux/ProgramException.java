package io.rdmasim.sim.linux;

/** A real program cannot be run. The message names the cause for the user. */
public final class ProgramException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ProgramException(String cause) {
        super(cause);
    }

    public ProgramException(String cause, Throwable detail) {
        super(cause, detail);
    }
}
