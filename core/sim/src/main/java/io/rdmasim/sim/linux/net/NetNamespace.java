package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.ENODEV;
import static io.rdmasim.sim.linux.Errnos.error;

import io.rdmasim.sim.host.IbDevice;
import io.rdmasim.sim.host.inet.PortTable;
import io.rdmasim.sim.host.inet.SocketMemory;
import io.rdmasim.sim.host.inet.TcpStack;
import io.rdmasim.sim.linux.LinuxMachine;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** What the sockets of a machine share. Its TCP belongs to the model, so that built-in apps use the same ports. */
final class NetNamespace {
    final LinuxMachine machine;
    final TcpStack tcp;
    final List<NetInterface> interfaces;
    final PortTable udpPorts;
    final Map<PortTable.Binding, UdpSocket> udpSockets = new LinkedHashMap<>();
    final UnixNames unixNames = new UnixNames();
    private int netlinkPorts;

    NetNamespace(LinuxMachine machine) {
        this.machine = machine;
        IbDevice first = machine.devices().get(0);
        tcp = first.tcp();
        interfaces = NetInterface.allOf(machine);
        udpPorts = new PortTable(tcp.routes(), first.random("udp-ports"));
    }

    SocketMemory memory() {
        return tcp.memory();
    }

    /** Returns the first interface that passes the test, or fails the call with ENODEV. */
    NetInterface find(Predicate<NetInterface> wanted) {
        return interfaces.stream().filter(wanted).findFirst().orElseThrow(() -> error(ENODEV));
    }

    /** Returns a netlink port that no socket has had. Linux, too, counts down from -4096 once the process id is taken. */
    int newNetlinkPort() {
        return -4096 - netlinkPorts++;
    }
}
