package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/** IP headers, and the checksum that IP, ICMP and IGMP share. A GRH is laid out as an IPv6 header. */
final class Ip {
    static final int V4_BYTES = 20;
    static final int UDP_BYTES = 8;
    static final int IGMP = 2;
    static final int UDP = 17;
    static final int ICMPV6 = 58;
    static final int V4_CHECKSUM_AT = 10;

    private static final int DONT_FRAGMENT = 0x4000;

    private Ip() {}

    static void writeV4(
            byte[] bytes,
            int at,
            int trafficClass,
            int payloadBytes,
            int id,
            int ttl,
            int protocol,
            Gid source,
            Gid destination) {
        BitWriter out = new BitWriter(bytes, at)
                .put(4, 4)
                .put(4, V4_BYTES / 4)
                .put(8, trafficClass)
                .put(16, V4_BYTES + (long) payloadBytes);
        out.put(16, id).put(16, DONT_FRAGMENT).put(8, ttl).put(8, protocol).skip(16);
        out.put(32, source.guid()).put(32, destination.guid());
        new BitWriter(bytes, at + V4_CHECKSUM_AT).put(16, checksum(bytes, at, at + V4_BYTES, 0));
    }

    static void writeV6(
            byte[] bytes,
            int at,
            int trafficClass,
            int payloadBytes,
            int flowLabel,
            int hopLimit,
            int nextHeader,
            Gid source,
            Gid destination) {
        BitWriter out = new BitWriter(bytes, at)
                .put(4, 6)
                .put(8, trafficClass)
                .put(20, flowLabel)
                .put(16, payloadBytes);
        out.put(8, nextHeader).put(8, hopLimit).gid(source).gid(destination);
    }

    /**
     * Computes the Internet checksum. It is 0 over bytes that include a correct checksum. {@code pseudo} is the sum of
     * the pseudo-header fields that are not in the range.
     */
    static int checksum(byte[] bytes, int from, int to, int pseudo) {
        int sum = pseudo;
        for (int i = from; i < to; i += 2) {
            sum += ((bytes[i] & 0xff) << 8) | (bytes[i + 1] & 0xff);
        }
        sum = (sum & 0xffff) + (sum >>> 16);
        return ~(sum + (sum >>> 16)) & 0xffff;
    }
}
