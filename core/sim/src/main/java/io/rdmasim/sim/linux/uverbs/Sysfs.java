package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.VirtualFile.directory;
import static io.rdmasim.sim.linux.VirtualFile.line;

import io.rdmasim.api.DeviceAttributes;
import io.rdmasim.api.Gid;
import io.rdmasim.api.GidEntry;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.IbDevice;
import io.rdmasim.sim.host.verbs.AdapterPort;
import io.rdmasim.sim.host.verbs.GidTable;
import io.rdmasim.sim.linux.Command;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.linux.VirtualFile;
import io.rdmasim.sim.linux.net.NetInterface;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.PortCounter;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortState;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The directories of sysfs that describe an adapter. They are generated at each use, so they are always current. */
final class Sysfs {
    /** A port counter, and the name of its file. */
    private record CounterFile(String name, PortCounter counter) {}

    private static final List<CounterFile> COUNTERS = List.of(
            new CounterFile("link_downed", PortCounter.LINK_DOWNED),
            new CounterFile("port_rcv_errors", PortCounter.RECEIVE_ERRORS),
            new CounterFile("port_rcv_switch_relay_errors", PortCounter.RELAY_ERRORS),
            new CounterFile("port_xmit_discards", PortCounter.TRANSMIT_DISCARDS),
            new CounterFile("port_xmit_constraint_errors", PortCounter.TRANSMIT_CONSTRAINT_ERRORS),
            new CounterFile("port_rcv_constraint_errors", PortCounter.RECEIVE_CONSTRAINT_ERRORS),
            new CounterFile("port_xmit_data", PortCounter.TRANSMIT_DATA),
            new CounterFile("port_rcv_data", PortCounter.RECEIVE_DATA),
            new CounterFile("port_xmit_packets", PortCounter.TRANSMIT_PACKETS),
            new CounterFile("port_rcv_packets", PortCounter.RECEIVE_PACKETS),
            new CounterFile("port_xmit_wait", PortCounter.TRANSMIT_WAIT));

    /** The names of a port's states, by their codes in PortInfo. */
    private static final List<String> STATES = List.of("NOP", "DOWN", "INIT", "ARMED", "ACTIVE");

    /** An attribute that a GID entry lacks. Linux lists its file, and fails the read. */
    private static final VirtualFile UNSET = new VirtualFile.Text(() -> {
        throw error(EINVAL);
    });

    private final LinuxMachine machine;
    private final IbDevice device;
    private final Command.Provider provider;

    Sysfs(LinuxMachine machine, IbDevice device, Command.Provider provider) {
        this.machine = machine;
        this.device = device;
        this.provider = provider;
    }

    /** Returns /sys/class/infiniband_verbs/uverbsN. The ABI version makes hfi1verbs send every verb through write(). */
    VirtualFile verbs() {
        return directory(files -> {
            files.put("ibdev", line(device.adapter().attributes().name()));
            files.put("abi_version", line(provider == Command.Provider.HFI1 ? 1 : 2));
            files.put("dev", line("1:3"));
            files.put("device", hardware());
        });
    }

    /** Returns /sys/class/infiniband/NAME. */
    VirtualFile adapter() {
        return directory(files -> {
            DeviceAttributes attributes = device.adapter().attributes();
            files.put("node_type", line("1: CA"));
            files.put("node_guid", line(groups(attributes.nodeGuid())));
            files.put("sys_image_guid", line(groups(attributes.nodeGuid())));
            files.put("node_desc", line(machine.name() + " " + attributes.name()));
            files.put("fw_ver", line("1.0.0"));
            files.put("hca_type", line("rdmasim"));
            files.put("device", hardware());
            files.put(
                    "ports",
                    numbered(
                            1,
                            attributes.portCount(),
                            number -> port(device.adapter().port(number))));
        });
    }

    /**
     * Returns the adapter's {@code device}. libibverbs chooses the provider by the modalias: hfi1verbs knows a PCI id,
     * and rxe knows the alias that libibverbs forms from a name that begins with "rxe".
     */
    private VirtualFile hardware() {
        return directory(files -> {
            files.put(
                    "modalias",
                    line(provider == Command.Provider.HFI1 ? "pci:v00008086d000024F0sv0" : "rdma_device:Nrxe"));
            files.put("numa_node", line(0));
            files.put(
                    "net",
                    directory(links -> NetInterface.allOf(machine).stream()
                            .filter(netdev -> netdev.device() == device)
                            .forEach(netdev -> links.put(
                                    netdev.name(), new VirtualFile.Link("/sys/class/net/" + netdev.name())))));
            files.put("local_cpulist", line(LinuxMachine.CPU_LIST));
            files.put("local_cpus", line(Integer.toHexString(LinuxMachine.CPU_MASK)));
        });
    }

    private VirtualFile port(AdapterPort verbsPort) {
        return directory(files -> {
            Port port = verbsPort.port();
            int state = port.info(0).get(PortInfo.Field.STATE);
            List<GidEntry> gids = verbsPort.gids().entries();
            files.put("state", line(state + ": " + STATES.get(state)));
            files.put("phys_state", line(port.state() == PortState.DOWN ? "2: Polling" : "5: LinkUp"));
            files.put("link_layer", line(port.isEthernet() ? "Ethernet" : "InfiniBand"));
            files.put("rate", line(rate(port.rate())));
            files.put("lid", line("0x" + Integer.toHexString(port.lid())));
            files.put("lid_mask_count", line(port.lmc()));
            files.put("sm_lid", line("0x" + Integer.toHexString(port.smLid())));
            files.put("sm_sl", line(port.info(0).get(PortInfo.Field.SM_SL)));
            files.put("cap_mask", line("0x" + HexFormat.of().toHexDigits(Queries.capabilities(port))));
            files.put(
                    "gids",
                    numbered(
                            0,
                            Queries.gidTableLength(port),
                            index -> line(
                                    gid(index < gids.size() ? gids.get(index).gid() : Gid.ZERO))));
            files.put("gid_attrs", gidAttributes(port, gids));
            files.put(
                    "pkeys",
                    numbered(
                            0,
                            port.pkeyTableLength(),
                            index -> line("0x"
                                    + HexFormat.of()
                                            .toHexDigits((short) port.settings().pkey(index)))));
            files.put(
                    "counters",
                    directory(counters ->
                            COUNTERS.forEach(each -> counters.put(each.name, line(port.counter(each.counter))))));
        });
    }

    private VirtualFile gidAttributes(Port port, List<GidEntry> gids) {
        int length = Queries.gidTableLength(port);
        String netdev = NetInterface.of(machine, device, port.number()).name();
        return directory(files -> {
            files.put(
                    "types",
                    numbered(
                            0,
                            length,
                            index -> !isInUse(gids, index)
                                    ? UNSET
                                    : line(
                                            gids.get(index).type() == GidEntry.Type.ROCE_V2
                                                    ? "RoCE v2"
                                                    : "IB/RoCE v1")));
            files.put(
                    "ndevs",
                    numbered(0, length, index -> isInUse(gids, index) && port.isEthernet() ? line(netdev) : UNSET));
        });
    }

    private static boolean isInUse(List<GidEntry> gids, int index) {
        return index < gids.size() && !gids.get(index).equals(GidTable.EMPTY);
    }

    private static VirtualFile numbered(int first, int count, IntFunction<VirtualFile> entry) {
        return directory(files -> IntStream.range(first, first + count)
                .forEach(number -> files.put(Integer.toString(number), entry.apply(number))));
    }

    private static String rate(LinkRate rate) {
        return Double.toString(rate.nominalGbps()).replace(".0", "") + " Gb/sec (" + rate.lanes() + "X " + rate.speed()
                + ")";
    }

    private static String gid(Gid gid) {
        return groups(gid.prefix()) + ":" + groups(gid.guid());
    }

    private static String groups(long bits) {
        return HexFormat.of().toHexDigits(bits).replaceAll("(....)(?=.)", "$1:");
    }
}
