package io.rdmasim.sim.linux;

/** Queues in a process's memory, which the process uses without system calls. */
public interface SharedRings {
    /** Runs whenever a thread of the process has run, before its next call is handled. */
    void turnEnded();

    /** Returns whether an entry has been added or taken since this was last called. If so, the process is making progress, and is not parked. */
    boolean checkForProgress();
}
