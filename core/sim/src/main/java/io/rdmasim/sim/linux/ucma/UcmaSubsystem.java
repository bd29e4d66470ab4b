package io.rdmasim.sim.linux.ucma;

import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Subsystem;

/** Adds the rdma_cm device to a machine. */
public final class UcmaSubsystem implements Subsystem {
    @Override
    public void install(LinuxMachine machine) {}
}
