package io.rdmasim.sim.linux;

import io.rdmasim.sim.observe.AppWatch;

/** A real program cannot be run. The message names the cause for the user. */
public final class ProgramException extends RuntimeException implements AppWatch.Refusal {
    private static final long serialVersionUID = 1;

    public ProgramException(String cause) {
        super(cause);
    }

    public ProgramException(String cause, Throwable detail) {
        super(cause, detail);
    }
}
