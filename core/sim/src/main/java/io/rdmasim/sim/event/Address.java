package io.rdmasim.sim.event;

import io.rdmasim.api.Gid;

/**
 * How an event names another node: directly, or by a LID, which only the record of the whole run can resolve. An IP
 * address that no host has stands for itself.
 */
public final class Address {
    public static final long NONE = 0;

    private static final long IPV4 = 1L << 32;

    /**
     * Marks an IPv6 address. The value holds its first 32 bits and its last 28, and {@link #ELIDED} if those between
     * are not all 0.
     */
    private static final long IPV6 = 1L << 62;

    private static final long ELIDED = 1L << 61;
    private static final int LOW_BITS = 28;
    private static final long LOW_MASK = (1L << LOW_BITS) - 1;

    private Address() {}

    public static long ofNode(int node) {
        return -1L - node;
    }

    public static boolean isNode(long address) {
        return address < 0;
    }

    public static int node(long address) {
        return (int) (-1 - address);
    }

    public static long ofUnowned(Gid address) {
        if (address.isIpv4()) {
            return IPV4 | Integer.toUnsignedLong((int) address.guid());
        }
        boolean whole = (int) address.prefix() == 0 && (address.guid() & ~LOW_MASK) == 0;
        return IPV6 | (whole ? 0 : ELIDED) | (address.prefix() >>> 32 << LOW_BITS) | (address.guid() & LOW_MASK);
    }

    /** Whether it is an IP address that no host has. */
    public static boolean isUnowned(long address) {
        return address >= IPV4;
    }

    /** An unowned address as it is usually written. */
    public static String text(long address) {
        if ((address & IPV6) == 0) {
            return Gid.ofIpv4((int) address).toString().substring("::ffff:".length());
        }
        String kept = new Gid(address >>> LOW_BITS << 32, address & LOW_MASK).toString();
        return (address & ELIDED) == 0 ? kept : kept.replace("::", ":...:");
    }
}
