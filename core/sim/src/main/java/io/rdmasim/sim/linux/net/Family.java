package io.rdmasim.sim.linux.net;

import static io.rdmasim.sim.linux.Errnos.EAFNOSUPPORT;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.host.inet.Routes;
import io.rdmasim.sim.wire.TransportAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The address families that sockets can have, and the {@code struct sockaddr} of the two that are IP's. */
enum Family {
    UNIX(1),
    INET(2),
    INET6(10),
    NETLINK(16);

    static final int AF_UNSPEC = 0;

    private static final int SOCKADDR_IN_BYTES = 16;
    private static final int SOCKADDR_IN6_BYTES = 28;
    /** Linux also takes a sockaddr_in6 without its scope. */
    private static final int SHORT_SOCKADDR_IN6_BYTES = 24;

    private static final int PORT_AT = 2;
    private static final int IPV4_AT = 4;
    private static final int IPV6_AT = 8;

    final int number;

    Family(int number) {
        this.number = number;
    }

    static Family of(Gid address) {
        return address.isIpv4() ? INET : INET6;
    }

    /** Returns the {@code sa_family} of a sockaddr. */
    static int numberIn(byte[] sockaddr) {
        require(sockaddr.length >= Short.BYTES, EINVAL);
        return ByteBuffer.wrap(sockaddr).order(ByteOrder.LITTLE_ENDIAN).getChar();
    }

    /** Returns the 4 or 16 bytes of an address, in network order. */
    static byte[] bytesOf(Gid address) {
        return address.isIpv4()
                ? ByteBuffer.allocate(Integer.BYTES)
                        .putInt((int) address.guid())
                        .array()
                : ByteBuffer.allocate(2 * Long.BYTES)
                        .putLong(address.prefix())
                        .putLong(address.guid())
                        .array();
    }

    /** The address of a socket that is not bound. */
    TransportAddress wildcard() {
        return new TransportAddress(this == INET ? Routes.ANY_IPV4 : Routes.ANY_IPV6, 0);
    }

    TransportAddress decode(byte[] sockaddr) {
        require(sockaddr.length >= (this == INET ? SOCKADDR_IN_BYTES : SHORT_SOCKADDR_IN6_BYTES), EINVAL);
        require(numberIn(sockaddr) == number, EAFNOSUPPORT);
        ByteBuffer fields = ByteBuffer.wrap(sockaddr);
        return new TransportAddress(
                this == INET
                        ? Gid.ofIpv4(fields.getInt(IPV4_AT))
                        : new Gid(fields.getLong(IPV6_AT), fields.getLong(IPV6_AT + Long.BYTES)),
                fields.getChar(PORT_AT));
    }

    /** An IPv6 socket sees an IPv4 address in its mapped form. */
    byte[] encode(TransportAddress address) {
        ByteBuffer fields = ByteBuffer.allocate(this == INET ? SOCKADDR_IN_BYTES : SOCKADDR_IN6_BYTES)
                .put(0, (byte) number)
                .putShort(PORT_AT, (short) address.port());
        Gid ip = address.ip();
        return (this == INET
                        ? fields.putInt(IPV4_AT, (int) ip.guid())
                        : fields.putLong(IPV6_AT, ip.prefix()).putLong(IPV6_AT + Long.BYTES, ip.guid()))
                .array();
    }
}
