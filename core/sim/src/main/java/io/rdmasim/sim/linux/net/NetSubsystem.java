package io.rdmasim.sim.linux.net;

import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.Subsystem;

/** Adds sockets and network interfaces to a machine. */
public final class NetSubsystem implements Subsystem {
    @Override
    public void install(LinuxMachine machine) {
        NetNamespace net = new NetNamespace(machine);
        SocketCalls.install(net);
        TransferCalls.install(machine);
        InterfaceFiles.install(net);
        NameServiceFiles.install(machine);
    }
}
