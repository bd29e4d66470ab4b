package io.rdmasim.sim.fabric;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Assigns IP and MAC addresses. Node n is 10.0.0.1 + n and fd00::1 + n. Its port p has the MAC address
 * 02:00:00:00:00:01 + n, with p - 1 as the third byte.
 */
public final class Addresses {
    /** The highest node id that can be given addresses. */
    public static final int MAX_NODE = 0xff_ffff;

    private static final int FIRST_IPV4 = 0x0a00_0001;
    private static final long IPV6_PREFIX = 0xfd00L << 48;
    private static final long LOCAL_MAC = 0x0200_0000_0000L;
    private static final long LOW_HALF = 0xff_ffff;
    private static final long EUI64_MARK = 0xff_fe00_0000L;

    private static final Pattern IPV4 =
            Pattern.compile(String.join("\\.", Collections.nCopies(4, "(25[0-5]|2[0-4]\\d|1?\\d?\\d)")));

    private Addresses() {}

    public static Gid ipv4(int node) {
        return Gid.ofIpv4(FIRST_IPV4 + node);
    }

    public static Gid ipv6(int node) {
        return new Gid(IPV6_PREFIX, node + 1L);
    }

    /** Returns the address that an adapter's name resolves to. {@code roce} is null on InfiniBand. */
    public static Gid of(int node, @Nullable RoceSettings roce) {
        return roce != null && roce.ipv6() ? ipv6(node) : ipv4(node);
    }

    /** Formats an IP address, using dotted decimal for IPv4. */
    public static String text(Gid address) {
        return address.isIpv4() ? address.toString().substring("::ffff:".length()) : address.toString();
    }

    /** Returns a port's MAC address. A switch uses that of port 0 on all its ports. */
    public static long mac(int node, int port) {
        return LOCAL_MAC | (Math.max(0, port - 1L) << 24) | (node + 1L);
    }

    public static Gid linkLocal(int node, int port) {
        return Gid.of(((port - 1L) << 40) | EUI64_MARK | (node + 1L));
    }

    public static boolean isLinkLocal(Gid address) {
        return address.prefix() == Gid.DEFAULT_PREFIX;
    }

    public static PortRef portOf(long mac) {
        return new PortRef((int) (mac & LOW_HALF) - 1, (int) (mac >>> 24 & 0xff) + 1);
    }

    /** Returns the host port that has this address, or null if there is none. */
    public static @Nullable PortRef ownerOf(Gid address, Topology topology) {
        long node = nodeOf(address);
        if (node < 0
                || node >= topology.nodes().size()
                || topology.node((int) node).isSwitch()) {
            return null;
        }
        int id = (int) node;
        if (address.isIpv4() || address.equals(ipv6(id))) {
            return topology.defaultPort(id);
        }
        int port = (int) (address.guid() >>> 40 & 0xff) + 1;
        return port <= topology.node(id).portCount() && address.equals(linkLocal(id, port))
                ? new PortRef(id, port)
                : null;
    }

    /** Converts an IP address to the {@link Address} form that events use. A multicast address has no such form. */
    public static long inEvents(Gid address, Topology topology) {
        if (address.isMulticast()) {
            return Address.NONE;
        }
        PortRef owner = ownerOf(address, topology);
        return owner == null ? Address.ofUnowned(address) : Address.ofNode(owner.node());
    }

    /** Parses an IPv4 or IPv6 address. Returns null if the text is neither. */
    public static @Nullable Gid parse(String text) {
        Matcher ipv4 = IPV4.matcher(text);
        if (ipv4.matches()) {
            int address = 0;
            for (int part = 1; part <= ipv4.groupCount(); part++) {
                address = address << Byte.SIZE | Integer.parseInt(ipv4.group(part));
            }
            return Gid.ofIpv4(address);
        }
        long given = Arrays.stream(text.split(":", -1))
                .filter(group -> !group.isEmpty())
                .count();
        String full = text.replaceFirst("::", ":" + "0:".repeat((int) Math.max(1, 8 - given)))
                .replaceAll("^:|:$", "");
        // One colon at an end, unlike two, stands for no zeros.
        if (text.matches(":[^:].*|.*[^:]:") || !full.matches("(\\p{XDigit}{1,4}:){7}\\p{XDigit}{1,4}")) {
            return null;
        }
        ByteBuffer bytes = ByteBuffer.allocate(16);
        Arrays.stream(full.split(":", -1)).forEach(group -> bytes.putShort((short) Integer.parseInt(group, 16)));
        return new Gid(bytes.getLong(0), bytes.getLong(8));
    }

    private static long nodeOf(Gid address) {
        return address.isIpv4() ? (int) address.guid() - (long) FIRST_IPV4 : (address.guid() & LOW_HALF) - 1;
    }
}
