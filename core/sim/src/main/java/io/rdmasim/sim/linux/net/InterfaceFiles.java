package io.rdmasim.sim.linux.net;

import io.rdmasim.sim.host.inet.PortTable;
import io.rdmasim.sim.host.inet.TcpListener;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.VirtualFile;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Generates /sys/class/net, /proc/net and /proc/sys/net, so that a program sees nothing of the real machine's network. */
final class InterfaceFiles {
    private static final String DEVICES = "/sys/devices/virtual/net";
    private static final long BITS_PER_MEGABIT = 1_000_000;

    private InterfaceFiles() {}

    static void install(NetNamespace net) {
        LinuxMachine machine = net.machine;
        machine.mount(
                DEVICES,
                VirtualFile.directory(
                        entries -> net.interfaces.forEach(link -> entries.put(link.name(), attributesOf(link)))));
        // UCX skips any entry of the class that is not a symbolic link.
        machine.mount(
                "/sys/class/net",
                VirtualFile.directory(entries -> net.interfaces.forEach(
                        link -> entries.put(link.name(), new VirtualFile.Link(DEVICES + "/" + link.name())))));
        machine.mount("/proc/net", VirtualFile.directory(entries -> {
            entries.put("route", new VirtualFile.Text(() -> routes(net.interfaces)));
            entries.put("if_inet6", new VirtualFile.Text(() -> ipv6Addresses(net.interfaces)));
        }));
        machine.mount("/proc/sys/net", VirtualFile.directory(entries -> {
            entries.put("core", VirtualFile.directory(core -> {
                core.put("somaxconn", VirtualFile.line(TcpListener.MAX_BACKLOG));
                Stream.of("rmem_default", "rmem_max", "wmem_default", "wmem_max")
                        .forEach(name -> core.put(name, VirtualFile.line(OptionValues.USUAL_BUFFER)));
            }));
            entries.put(
                    "ipv4",
                    VirtualFile.directory(ipv4 -> ipv4.put(
                            "ip_local_port_range",
                            VirtualFile.line(PortTable.FIRST_EPHEMERAL + "\t" + PortTable.LAST_EPHEMERAL))));
        }));
    }

    private static VirtualFile attributesOf(NetInterface link) {
        return VirtualFile.directory(entries -> {
            entries.put("ifindex", VirtualFile.line(link.index()));
            entries.put("type", VirtualFile.line(link.hardwareType()));
            entries.put("mtu", VirtualFile.line(link.mtu()));
            entries.put("address", VirtualFile.line(HexFormat.ofDelimiter(":").formatHex(link.hardwareAddress())));
            entries.put("addr_len", VirtualFile.line(link.hardwareAddress().length));
            entries.put("carrier", new VirtualFile.Text(() -> link.hasCarrier() ? "1\n" : "0\n"));
            entries.put(
                    "operstate",
                    new VirtualFile.Text(
                            () -> link.isLoopback() ? "unknown\n" : link.hasCarrier() ? "up\n" : "down\n"));
            if (!link.isLoopback()) {
                entries.put("dev_port", VirtualFile.line(link.portNumber() - 1));
                entries.put("speed", VirtualFile.line(link.port().rate().bitsPerSecond() / BITS_PER_MEGABIT));
            }
        });
    }

    /** The kernel prints each address as the little-endian number that its bytes make. */
    private static String routes(List<NetInterface> interfaces) {
        StringBuilder table = new StringBuilder(
                "Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT\n");
        for (NetInterface link : interfaces) {
            link.ipv4()
                    .filter(unused -> !link.isLoopback())
                    .ifPresent(address -> table.append(String.format(
                            Locale.ROOT,
                            "%s\t%08X\t00000000\t0001\t0\t0\t0\t%08X\t0\t0\t0\n",
                            link.name(),
                            Integer.reverseBytes((int) address.network().guid()),
                            Integer.reverseBytes(address.netmask()))));
        }
        return table.toString();
    }

    private static String ipv6Addresses(List<NetInterface> interfaces) {
        return interfaces.stream()
                .flatMap(link -> link.addresses().stream()
                        .filter(address -> !address.ip().isIpv4())
                        .map(address -> String.format(
                                Locale.ROOT,
                                "%016x%016x %02x %02x %s 80 %8s\n",
                                address.ip().prefix(),
                                address.ip().guid(),
                                link.index(),
                                address.prefixLength(),
                                link.isLoopback() ? "10" : "00",
                                link.name())))
                .collect(Collectors.joining());
    }
}
