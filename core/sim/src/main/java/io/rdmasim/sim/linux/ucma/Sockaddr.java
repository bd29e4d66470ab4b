package io.rdmasim.sim.linux.ucma;

import static io.rdmasim.sim.linux.Errnos.EADDRNOTAVAIL;
import static io.rdmasim.sim.linux.Errnos.EAFNOSUPPORT;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.linux.uverbs.AhEncoding;
import io.rdmasim.sim.wire.TransportAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A socket address in a command or a response. {@code address} is null unless the family is one of IP's. */
record Sockaddr(int family, @Nullable TransportAddress address, int scope) {
    static final int AF_INET = 2;
    static final int AF_INET6 = 10;
    static final int AF_IB = 27;
    static final int IN6_BYTES = 28;
    static final int IB_BYTES = 48;
    static final int STORAGE_BYTES = 128;
    private static final int IN_BYTES = 16;

    /** Reads an address from a field of {@code room} bytes. */
    static Sockaddr get(ByteBuffer in, int room) {
        int start = in.position();
        int family = in.getChar();
        int port = Character.reverseBytes(in.getChar());
        Gid ipv4 = Gid.ofIpv4(Integer.reverseBytes(in.getInt()));
        Gid ipv6 = AhEncoding.getGid(in);
        int scope = in.getInt();
        in.position(start + room);
        return switch (family) {
            case AF_INET -> new Sockaddr(family, new TransportAddress(ipv4, port), 0);
            case AF_INET6 -> new Sockaddr(family, new TransportAddress(ipv6, port), scope);
            default -> new Sockaddr(family, null, 0);
        };
    }

    /** Writes an address into a field of {@code room} bytes, which null leaves as it is. Returns the address's size. */
    static int put(ByteBuffer out, int room, @Nullable TransportAddress address, int scope) {
        int start = out.position();
        if (address != null) {
            Gid ip = address.ip();
            out.putChar((char) (ip.isIpv4() ? AF_INET : AF_INET6))
                    .putChar(Character.reverseBytes((char) address.port()));
            out.putInt(ip.isIpv4() ? Integer.reverseBytes((int) ip.guid()) : 0);
            if (!ip.isIpv4()) {
                AhEncoding.putGid(out, ip);
                out.putInt(Addresses.isLinkLocal(ip) ? scope : 0);
            }
        }
        out.position(start + room);
        return address == null ? 0 : address.ip().isIpv4() ? IN_BYTES : IN6_BYTES;
    }

    /** The size of the family's struct, or 0 for a family that rdma_cm does not know. */
    int size() {
        return switch (family) {
            case AF_INET -> IN_BYTES;
            case AF_INET6 -> IN6_BYTES;
            case AF_IB -> IB_BYTES;
            default -> 0;
        };
    }

    boolean isIp() {
        return address != null;
    }

    /**
     * Returns the IP address. AF_IB is refused, which librdmacm takes as a sign to use only its commands for IP. An IPv4
     * address in IPv6's form belongs to no interface and has no route.
     */
    TransportAddress requireIp() {
        if (address == null) {
            throw error(EAFNOSUPPORT);
        }
        require(family == AF_INET || !address.ip().isIpv4(), EADDRNOTAVAIL);
        require(scope != 0 || !Addresses.isLinkLocal(address.ip()), EINVAL);
        return address;
    }
}
