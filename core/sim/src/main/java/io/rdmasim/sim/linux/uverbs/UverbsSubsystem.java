package io.rdmasim.sim.linux.uverbs;

import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Subsystem;

/** Adds the verbs devices to a machine. */
public final class UverbsSubsystem implements Subsystem {
    @Override
    public void install(LinuxMachine machine) {}
}
