package io.rdmasim.sim.linux.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Encodes interfaces, addresses and routes as the bodies of rtnetlink's messages. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
final class RouteMessages {
    static final int RTM_GETLINK = 18;
    private static final int RTM_GETADDR = 22;
    private static final int RTM_GETROUTE = 26;

    private static final int IFLA_ADDRESS = 1;
    private static final int IFLA_IFNAME = 3;
    private static final int IFLA_MTU = 4;
    private static final int IFA_ADDRESS = 1;
    private static final int IFA_LOCAL = 2;
    private static final int IFA_LABEL = 3;
    private static final int IFA_BROADCAST = 4;
    private static final int RTA_DST = 1;
    private static final int RTA_OIF = 4;
    private static final int RTA_PREFSRC = 7;

    private static final byte IFA_F_PERMANENT = (byte) 0x80;
    private static final byte RT_SCOPE_UNIVERSE = 0;
    private static final byte RT_SCOPE_LINK = (byte) 253;
    private static final byte RT_SCOPE_HOST = (byte) 254;
    private static final byte RT_TABLE_MAIN = (byte) 254;
    private static final byte RTPROT_KERNEL = 2;
    private static final byte RTN_UNICAST = 1;

    private static final int IFINFOMSG_BYTES = 16;
    private static final int ATTRIBUTE_HEADER_BYTES = 4;
    private static final int MAX_BODY_BYTES = 256;

    private RouteMessages() {}

    /** Returns the answers to a dump of one family or of all, or null if this type of request is not simulated. */
    static @Nullable List<byte[]> dump(List<NetInterface> interfaces, int type, int family) {
        return switch (type) {
            case RTM_GETLINK -> interfaces.stream().map(RouteMessages::link).toList();
            case RTM_GETADDR -> forAddresses(interfaces.stream(), family, RouteMessages::address);
            case RTM_GETROUTE ->
                forAddresses(interfaces.stream().filter(each -> !each.isLoopback()), family, RouteMessages::route);
            default -> null;
        };
    }

    /** Answers a request for one interface, which names it by index or by IFLA_IFNAME. Returns null if there is none such. */
    static byte @Nullable [] oneLink(List<NetInterface> interfaces, ByteBuffer request) {
        int index = request.limit() < IFINFOMSG_BYTES ? 0 : request.getInt(4);
        ByteBuffer name = attributeIn(request, IFLA_IFNAME);
        return interfaces.stream()
                .filter(link -> index > 0
                        ? link.index() == index
                        : ByteBuffer.wrap(nameOf(link)).equals(name))
                .map(RouteMessages::link)
                .findFirst()
                .orElse(null);
    }

    static int aligned(int length) {
        return (length + 3) & ~3;
    }

    private static List<byte[]> forAddresses(
            Stream<NetInterface> interfaces,
            int family,
            BiFunction<NetInterface, NetInterface.Address, byte[]> encoder) {
        return interfaces
                .flatMap(each -> each.addresses().stream()
                        .filter(address -> family == Family.AF_UNSPEC || family == Family.of(address.ip()).number)
                        .map(address -> encoder.apply(each, address)))
                .toList();
    }

    /** A {@code struct ifinfomsg} and its attributes. */
    private static byte[] link(NetInterface link) {
        ByteBuffer body = UserMemory.newStruct(MAX_BODY_BYTES);
        body.putShort((short) Family.AF_UNSPEC)
                .putShort((short) link.hardwareType())
                .putInt(link.index())
                .putInt(link.flags())
                .putInt(0);
        attribute(body, IFLA_IFNAME, nameOf(link));
        attribute(body, IFLA_MTU, OptionValues.ofInt(link.mtu()).array());
        attribute(body, IFLA_ADDRESS, link.hardwareAddress());
        return written(body);
    }

    /** A {@code struct ifaddrmsg} and its attributes. */
    private static byte[] address(NetInterface link, NetInterface.Address address) {
        ByteBuffer body = beginWith(address);
        body.put(IFA_F_PERMANENT)
                .put(link.isLoopback() ? RT_SCOPE_HOST : RT_SCOPE_UNIVERSE)
                .putInt(link.index());
        attribute(body, IFA_ADDRESS, Family.bytesOf(address.ip()));
        if (address.ip().isIpv4()) {
            attribute(body, IFA_LOCAL, Family.bytesOf(address.ip()));
            if (!link.isLoopback()) {
                attribute(body, IFA_BROADCAST, Family.bytesOf(address.broadcast()));
            }
            attribute(body, IFA_LABEL, nameOf(link));
        }
        return written(body);
    }

    /** A {@code struct rtmsg} and its attributes, for the network of an address. */
    private static byte[] route(NetInterface link, NetInterface.Address address) {
        ByteBuffer body = beginWith(address);
        body.putShort((short) 0)
                .put(RT_TABLE_MAIN)
                .put(RTPROT_KERNEL)
                .put(RT_SCOPE_LINK)
                .put(RTN_UNICAST)
                .putInt(0);
        attribute(body, RTA_DST, Family.bytesOf(address.network()));
        attribute(body, RTA_PREFSRC, Family.bytesOf(address.ip()));
        attribute(body, RTA_OIF, OptionValues.ofInt(link.index()).array());
        return written(body);
    }

    private static ByteBuffer beginWith(NetInterface.Address address) {
        return UserMemory.newStruct(MAX_BODY_BYTES)
                .put((byte) Family.of(address.ip()).number)
                .put((byte) address.prefixLength());
    }

    private static void attribute(ByteBuffer body, int type, byte[] value) {
        body.putShort((short) (ATTRIBUTE_HEADER_BYTES + value.length))
                .putShort((short) type)
                .put(value);
        body.position(aligned(body.position()));
    }

    private static @Nullable ByteBuffer attributeIn(ByteBuffer request, int type) {
        for (int at = IFINFOMSG_BYTES; at + ATTRIBUTE_HEADER_BYTES <= request.limit(); ) {
            int length = request.getChar(at);
            if (length < ATTRIBUTE_HEADER_BYTES || length > request.limit() - at) {
                break;
            }
            if (request.getChar(at + 2) == type) {
                return request.slice(at + ATTRIBUTE_HEADER_BYTES, length - ATTRIBUTE_HEADER_BYTES);
            }
            at += aligned(length);
        }
        return null;
    }

    private static byte[] nameOf(NetInterface link) {
        return (link.name() + '\0').getBytes(UTF_8);
    }

    private static byte[] written(ByteBuffer body) {
        return Arrays.copyOf(body.array(), body.position());
    }
}
