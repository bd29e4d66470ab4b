package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/** The header that rdma_cm puts before the consumer's private data in a REQ or a SIDR_REQ. */
public record IpCmHeader(int sourcePort, Gid source, Gid destination) {
    public static final int BYTES = 36;

    public static IpCmHeader decode(Payload privateData) {
        BitReader in = new BitReader(privateData.slice(0, BYTES).toArray(), 1);
        boolean ipv4 = in.get(4) == 4;
        return new IpCmHeader(in.skip(4).get(16), readAddress(in, ipv4), readAddress(in, ipv4));
    }

    /** The private data after the header. */
    public static Payload consumerData(Payload privateData) {
        return privateData.slice(BYTES, privateData.length() - BYTES);
    }

    public Payload followedBy(Payload consumerData) {
        byte[] bytes = new byte[BYTES + consumerData.length()];
        BitWriter out = new BitWriter(bytes, 1)
                .put(4, destination.isIpv4() ? 4 : 6)
                .skip(4)
                .put(16, sourcePort);
        writeAddress(out, source);
        writeAddress(out, destination);
        out.bytes(consumerData.length(), consumerData);
        return Payload.wrap(bytes);
    }

    /**
     * Writes an address. An IPv4 address is padded with zeros, and does not get the IPv4-mapped prefix
     * (cma_format_hdr).
     */
    private static void writeAddress(BitWriter out, Gid address) {
        out.gid(address.isIpv4() ? new Gid(0, address.guid() & 0xffff_ffffL) : address);
    }

    private static Gid readAddress(BitReader in, boolean ipv4) {
        return ipv4 ? Gid.ofIpv4(in.skip(96).get(32)) : in.gid();
    }
}
