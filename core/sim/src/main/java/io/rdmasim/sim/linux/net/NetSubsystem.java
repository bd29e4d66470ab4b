package io.rdmasim.sim.linux.net;

import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Subsystem;

/** Adds sockets and network interfaces to a machine. */
public final class NetSubsystem implements Subsystem {
    @Override
    public void install(LinuxMachine machine) {}
}
