package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/** The Ethernet header and MAC addresses. An address is held in a {@code long}. */
public final class Ethernet {
    public static final long BROADCAST = 0xffff_ffff_ffffL;

    static final int HEADER_BYTES = 14;
    static final int IPV4 = 0x0800;
    static final int ARP = 0x0806;
    static final int IPV6 = 0x86dd;
    static final int MAC_CONTROL = 0x8808;
    static final int ROCE_V1 = 0x8915;

    /** IEEE 802's type for local experiments. */
    static final int EXPERIMENTAL = 0x88b5;

    private static final int LEAST_PAYLOAD = 46;

    /** The FCS, the preamble and the gap between frames. */
    private static final int FRAMING_BYTES = 4 + 8 + 12;

    private Ethernet() {}

    public static long macOfGroup(Gid group) {
        return group.isIpv4()
                ? 0x0100_5e00_0000L | (group.guid() & 0x7f_ffff)
                : 0x3333_0000_0000L | (group.guid() & 0xffff_ffffL);
    }

    public static boolean isGroup(long mac) {
        return (mac >>> 40 & 1) == 1;
    }

    /** Tells whether a frame is a pause frame or a marked packet. Switches make those, so hosts capture them on arrival. */
    public static boolean signalsCongestion(Frame frame) {
        return frame instanceof Packet packet
                ? packet.ecn == TrafficClass.CONGESTED
                : frame instanceof EthernetFrame other && other.etherType == MAC_CONTROL;
    }

    static int wireLength(int payloadBytes) {
        return HEADER_BYTES + Math.max(LEAST_PAYLOAD, payloadBytes) + FRAMING_BYTES;
    }

    static BitWriter header(byte[] bytes, Frame frame, int type) {
        return new BitWriter(bytes, 0)
                .put(48, frame.destinationMac)
                .put(48, frame.sourceMac)
                .put(16, type);
    }
}
