package io.rdmasim.api;

/** A global identifier. On RoCE it is an IPv6 address, or an IPv4 one mapped into IPv6. */
public record Gid(long prefix, long guid) {
    public static final Gid ZERO = new Gid(0, 0);

    /** fe80::/64: InfiniBand's default subnet prefix, and IPv6's link-local one. */
    public static final long DEFAULT_PREFIX = 0xfe80_0000_0000_0000L;

    private static final long IPV4_MAPPED = 0xffffL;

    /** The GID of an InfiniBand port, with the default subnet prefix. */
    public static Gid of(long portGuid) {
        return new Gid(DEFAULT_PREFIX, portGuid);
    }

    /** The GID that stands for an IPv4 address on RoCE. */
    public static Gid ofIpv4(int address) {
        return new Gid(0, (IPV4_MAPPED << 32) | Integer.toUnsignedLong(address));
    }

    /** Whether it is an IPv4 address that is mapped into IPv6. */
    public boolean isIpv4() {
        return prefix == 0 && guid >>> 32 == IPV4_MAPPED;
    }

    /** Whether it names a multicast group. */
    public boolean isMulticast() {
        return isIpv4() ? (int) guid >>> 28 == 0xe : prefix >>> 56 == 0xff;
    }

    /** As inet_ntop writes it. */
    @Override
    public String toString() {
        if (isIpv4()) {
            return "::ffff:" + (guid >>> 24 & 0xff) + "." + (guid >>> 16 & 0xff) + "." + (guid >>> 8 & 0xff) + "."
                    + (guid & 0xff);
        }
        StringBuilder groups = new StringBuilder(":");
        for (int i = 0; i < 8; i++) {
            groups.append(Long.toHexString((i < 4 ? prefix : guid) >>> (48 - 16 * (i % 4)) & 0xffff))
                    .append(':');
        }
        for (int run = 8; run > 1; run--) {
            String zeros = ":" + "0:".repeat(run);
            int at = groups.indexOf(zeros);
            if (at >= 0) {
                groups.replace(at, at + zeros.length(), "::");
                break;
            }
        }
        return groups.toString().replaceAll("^:(?!:)|(?<!:):$", "");
    }
}
