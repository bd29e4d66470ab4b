package io.rdmasim.sim.linux.net;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.IbDevice;
import io.rdmasim.sim.host.inet.Routes;
import io.rdmasim.sim.linux.LinuxMachine;
import io.rdmasim.sim.wire.PortState;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A network interface, as programs see it: {@code lo}, and for each port of each adapter {@code ibN} or {@code ethN}.
 * An adapter's addresses are on its first cabled port.
 *
 * @param index the ifindex, which counts from 1
 * @param device null for the loopback interface
 */
public record NetInterface(int index, String name, @Nullable IbDevice device, int portNumber, List<Address> addresses) {
    private static final int IFF_UP = 0x1;
    private static final int IFF_BROADCAST = 0x2;
    private static final int IFF_LOOPBACK = 0x8;
    private static final int IFF_RUNNING = 0x40;
    private static final int IFF_MULTICAST = 0x1000;
    private static final int IFF_LOWER_UP = 0x10000;

    private static final int ARPHRD_ETHER = 1;
    private static final int ARPHRD_INFINIBAND = 32;
    private static final int ARPHRD_LOOPBACK = 772;

    private static final int MAC_BYTES = 6;
    private static final int IPOIB_ADDRESS_BYTES = 20;
    private static final int LOOPBACK_MTU = 65536;
    private static final int IPOIB_MTU = 2044;
    private static final int ETHERNET_MTU = 1500;
    private static final int JUMBO_MTU = 9000;

    /** An IP address, with the length of its network's prefix. */
    public record Address(Gid ip, int prefixLength) {
        static Address of(Gid ip) {
            return new Address(ip, ip.isIpv4() ? 8 : Routes.isLoopback(ip) ? 128 : 64);
        }

        /** Returns the netmask of an IPv4 address. */
        int netmask() {
            return -1 << (Integer.SIZE - prefixLength);
        }

        Gid network() {
            return ip.isIpv4() ? Gid.ofIpv4((int) ip.guid() & netmask()) : new Gid(ip.prefix(), 0);
        }

        Gid broadcast() {
            return Gid.ofIpv4((int) ip.guid() | ~netmask());
        }
    }

    /** Returns a machine's interfaces, in the order of their indices. */
    public static List<NetInterface> allOf(LinuxMachine machine) {
        List<NetInterface> all = new ArrayList<>();
        all.add(new NetInterface(
                1, "lo", null, 0, List.of(Address.of(Routes.LOOPBACK_IPV4), Address.of(Routes.LOOPBACK_IPV6))));
        for (IbDevice device : machine.devices()) {
            for (int number = 1; number <= device.node().spec().portCount(); number++) {
                String name = (device.port().isEthernet() ? "eth" : "ib") + (all.size() - 1);
                all.add(new NetInterface(
                        all.size() + 1,
                        name,
                        device,
                        number,
                        number == device.port().number() ? addressesOf(device) : List.of()));
            }
        }
        return List.copyOf(all);
    }

    /** Returns the interface of an adapter's port. */
    public static NetInterface of(LinuxMachine machine, IbDevice device, int portNumber) {
        return allOf(machine).stream()
                .filter(each -> each.device == device && each.portNumber == portNumber)
                .findFirst()
                .orElseThrow();
    }

    private static List<Address> addressesOf(IbDevice device) {
        Gid named = requireNonNull(device.addressOf(device.node().spec().name()));
        return Stream.of(Addresses.ipv4(device.node().id()), named)
                .distinct()
                .map(Address::of)
                .toList();
    }

    boolean isLoopback() {
        return device == null;
    }

    /** The carrier is the port's, although the management network reaches the addresses without one. */
    boolean hasCarrier() {
        return device == null || (!device.adapter().isRemoved() && port().state() == PortState.ACTIVE);
    }

    int flags() {
        return IFF_UP
                | (isLoopback() ? IFF_LOOPBACK : IFF_BROADCAST | IFF_MULTICAST)
                | (hasCarrier() ? IFF_RUNNING | IFF_LOWER_UP : 0);
    }

    int hardwareType() {
        return isLoopback() ? ARPHRD_LOOPBACK : port().isEthernet() ? ARPHRD_ETHER : ARPHRD_INFINIBAND;
    }

    /** A RoCE MTU above 1,024 bytes takes jumbo frames. */
    int mtu() {
        return switch (hardwareType()) {
            case ARPHRD_LOOPBACK -> LOOPBACK_MTU;
            case ARPHRD_INFINIBAND -> IPOIB_MTU;
            default -> port().mtu() > ETHERNET_MTU ? JUMBO_MTU : ETHERNET_MTU;
        };
    }

    /** Returns the MAC address, or on InfiniBand a QP number of 0 and the port's GID. */
    byte[] hardwareAddress() {
        if (device == null) {
            return new byte[MAC_BYTES];
        }
        if (port().isEthernet()) {
            long mac = Addresses.mac(device.node().id(), portNumber);
            return Arrays.copyOfRange(
                    ByteBuffer.allocate(Long.BYTES).putLong(mac).array(), Long.BYTES - MAC_BYTES, Long.BYTES);
        }
        return ByteBuffer.allocate(IPOIB_ADDRESS_BYTES)
                .putInt(0)
                .putLong(Gid.DEFAULT_PREFIX)
                .putLong(port().guid())
                .array();
    }

    Optional<Address> ipv4() {
        return addresses.stream().filter(address -> address.ip.isIpv4()).findFirst();
    }

    /** Returns the adapter's port. The loopback interface has none. */
    Port port() {
        return requireNonNull(device).node().port(portNumber);
    }
}
