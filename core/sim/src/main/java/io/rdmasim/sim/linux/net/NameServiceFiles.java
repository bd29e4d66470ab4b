package io.rdmasim.sim.linux.net;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.IbDevice;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.VirtualFile;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Generates the files of /etc by which libc looks names up, so that no look-up depends on the real machine. */
final class NameServiceFiles {
    private static final String NSSWITCH = Stream.of(
                    "passwd", "group", "shadow", "hosts", "networks", "protocols", "services")
            .map(database -> database + ": files\n")
            .collect(Collectors.joining());

    private NameServiceFiles() {}

    static void install(LinuxMachine machine) {
        machine.mount("/etc/hosts", new VirtualFile.Text(() -> hosts(machine)));
        machine.mount("/etc/hostname", VirtualFile.line(machine.name()));
        machine.mount("/etc/nsswitch.conf", new VirtualFile.Text(() -> NSSWITCH));
        // With this, libc stops reading the hosts at the first match, which counts in a large fabric.
        machine.mount("/etc/host.conf", VirtualFile.line("multi off"));
        machine.mount("/etc/resolv.conf", VirtualFile.line("# There is no name server. Every name is in /etc/hosts."));
        machine.mount("/etc/gai.conf", VirtualFile.line("# The defaults of RFC 3484 apply."));
        machine.mount("/etc/networks", VirtualFile.line("loopback 127.0.0.0"));
        machine.mount("/etc/protocols", VirtualFile.line("ip 0 IP\nicmp 1 ICMP\ntcp 6 TCP\nudp 17 UDP\nipv6 41 IPv6"));
        machine.mount("/etc/services", VirtualFile.line("ssh 22/tcp\nhttp 80/tcp\nhttps 443/tcp"));
    }

    /** The machine's own names come first, since programs look those up most. The text is kept only while it is open. */
    private static String hosts(LinuxMachine machine) {
        IbDevice first = machine.devices().get(0);
        Topology topology = first.node().topology();
        StringBuilder text = new StringBuilder("127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n");
        List<Topology.NodeSpec> own = topology.siblings(first.node().id());
        Stream.concat(own.stream(), topology.hosts().stream().filter(host -> !own.contains(host)))
                .forEach(adapter -> {
                    text.append(Addresses.text(requireNonNull(first.addressOf(adapter.name()))));
                    if (topology.leaderOf(adapter.id()) == adapter.id() && topology.deviceName(adapter.id()) != null) {
                        text.append(' ').append(adapter.machineName());
                    }
                    text.append(' ').append(adapter.name()).append('\n');
                });
        return text.toString();
    }
}
