package io.rdmasim.sim.linux;

/** A part of the simulated kernel. */
public interface Subsystem {
    /** Adds the part's system calls and files to a machine that is about to run its first program since it booted. */
    void install(LinuxMachine machine);
}
