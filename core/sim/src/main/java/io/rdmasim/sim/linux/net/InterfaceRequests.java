package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.EADDRNOTAVAIL;
import static io.rdmasim.sim.linux.Errnos.ENOTTY;
import static io.rdmasim.sim.linux.Errnos.EOPNOTSUPP;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.host.inet.Routes;
import io.rdmasim.sim.linux.Call;
import io.rdmasim.sim.linux.UserMemory;
import io.rdmasim.sim.wire.TransportAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;

/** The ioctls by which any socket tells about the machine's interfaces. Each takes a {@code struct ifreq}. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
final class InterfaceRequests {
    private static final int SIOCGIFNAME = 0x8910;
    private static final int SIOCGIFCONF = 0x8912;
    private static final int SIOCGIFFLAGS = 0x8913;
    private static final int SIOCGIFADDR = 0x8915;
    private static final int SIOCGIFDSTADDR = 0x8917;
    private static final int SIOCGIFBRDADDR = 0x8919;
    private static final int SIOCGIFNETMASK = 0x891b;
    private static final int SIOCGIFMETRIC = 0x891d;
    private static final int SIOCGIFMTU = 0x8921;
    private static final int SIOCGIFHWADDR = 0x8927;
    private static final int SIOCGIFINDEX = 0x8933;
    private static final int SIOCGIFTXQLEN = 0x8942;
    private static final int SIOCETHTOOL = 0x8946;
    /** The second byte of every request that is for sockets. */
    private static final int SOCK_IOC_TYPE = 0x89;

    private static final int IFREQ_BYTES = 40;
    private static final int NAME_BYTES = 16;
    /** A {@code struct sockaddr} holds only so much of InfiniBand's 20 bytes. */
    private static final int HARDWARE_ADDRESS_BYTES = 14;

    private static final int TX_QUEUE_LENGTH = 1000;

    private InterfaceRequests() {}

    static void handle(Call call, NetNamespace net, int request, long argument) {
        require(request >>> Byte.SIZE == SOCK_IOC_TYPE, ENOTTY);
        if (request == SIOCGIFCONF) {
            listAddresses(call.memory(), net.interfaces, argument);
            return;
        }
        BiConsumer<NetInterface, ByteBuffer> answer = switch (request) {
            case SIOCGIFNAME, SIOCGIFINDEX -> (link, value) -> value.putInt(link.index());
            case SIOCGIFFLAGS -> (link, value) -> value.putShort((short) link.flags());
            case SIOCGIFADDR, SIOCGIFDSTADDR ->
                (link, value) -> putIp(value, ipv4Of(link).ip());
            case SIOCGIFBRDADDR ->
                (link, value) -> putIp(
                        value,
                        link.isLoopback() ? Routes.ANY_IPV4 : ipv4Of(link).broadcast());
            case SIOCGIFNETMASK ->
                (link, value) -> putIp(value, Gid.ofIpv4(ipv4Of(link).netmask()));
            case SIOCGIFMETRIC -> (link, value) -> value.putInt(0);
            case SIOCGIFMTU -> (link, value) -> value.putInt(link.mtu());
            case SIOCGIFTXQLEN -> (link, value) -> value.putInt(TX_QUEUE_LENGTH);
            case SIOCGIFHWADDR ->
                (link, value) -> value.putShort((short) link.hardwareType())
                        .put(Arrays.copyOf(link.hardwareAddress(), HARDWARE_ADDRESS_BYTES));
            // Many real drivers have no ethtool operations either, so programs expect this.
            case SIOCETHTOOL -> throw error(EOPNOTSUPP);
            default -> throw call.unsupported("the socket ioctl 0x" + Integer.toHexString(request), ENOTTY);
        };
        ByteBuffer given = call.memory().struct(argument, IFREQ_BYTES);
        String name = new String(given.array(), 0, NAME_BYTES - 1, UTF_8).split("\0", 2)[0];
        NetInterface link = net.find(each -> request == SIOCGIFNAME
                ? each.index() == given.getInt(NAME_BYTES)
                : each.name().equals(name));
        ByteBuffer result = named(link);
        answer.accept(link, result);
        call.memory().write(argument, result);
    }

    /** Fills a {@code struct ifconf}. Without a buffer, it only gives the length that one needs. */
    private static void listAddresses(UserMemory memory, List<NetInterface> interfaces, long ifconf) {
        int capacity = memory.readInt(ifconf);
        long buffer = memory.readLong(ifconf + Long.BYTES);
        int length = 0;
        for (NetInterface link : interfaces) {
            if (link.ipv4().isPresent() && (buffer == 0 || length + IFREQ_BYTES <= capacity)) {
                if (buffer != 0) {
                    memory.write(
                            buffer + length, putIp(named(link), ipv4Of(link).ip()));
                }
                length += IFREQ_BYTES;
            }
        }
        memory.writeInt(ifconf, length);
    }

    private static ByteBuffer named(NetInterface link) {
        return UserMemory.newStruct(IFREQ_BYTES)
                .put(link.name().getBytes(UTF_8))
                .position(NAME_BYTES);
    }

    private static NetInterface.Address ipv4Of(NetInterface link) {
        return link.ipv4().orElseThrow(() -> error(EADDRNOTAVAIL));
    }

    private static ByteBuffer putIp(ByteBuffer value, Gid ip) {
        return value.put(Family.INET.encode(new TransportAddress(ip, 0)));
    }
}
