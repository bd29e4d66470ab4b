package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/**
 * An ARP message for IPv4, or a neighbour discovery message for IPv6. The sender's MAC address is in the frame.
 *
 * @param targetMac the target's MAC address, or {@link #UNKNOWN} in a request
 */
public record NeighbourMessage(Gid sender, Gid target, long targetMac) implements EthernetMessage {
    public static final long UNKNOWN = 0;

    private static final int ARP_BYTES = 28;
    private static final int ICMP_BYTES = 32;
    private static final int SOLICITATION = 135;
    private static final int ADVERTISEMENT = 136;
    private static final int SOLICITED_AND_OVERRIDE = 0x6000_0000;
    private static final int ON_LINK_HOP_LIMIT = 255;

    public boolean isQuestion() {
        return targetMac == UNKNOWN;
    }

    @Override
    public EthernetFrame from(long sourceMac) {
        return target.isIpv4() ? arp(sourceMac) : discovery(sourceMac);
    }

    static NeighbourMessage decode(EthernetFrame frame) {
        long targetMac = Ethernet.isGroup(frame.destinationMac) ? UNKNOWN : frame.destinationMac;
        if (frame.etherType == Ethernet.ARP) {
            BitReader in = frame.reader(14);
            return new NeighbourMessage(
                    Gid.ofIpv4(in.get(32)), Gid.ofIpv4(in.skip(48).get(32)), targetMac);
        }
        BitReader in = frame.reader(8);
        return new NeighbourMessage(in.gid(), (targetMac == UNKNOWN ? in.skip(128 + 64) : in).gid(), targetMac);
    }

    private EthernetFrame arp(long sourceMac) {
        byte[] bytes = new byte[ARP_BYTES];
        BitWriter out = new BitWriter(bytes, 0)
                .put(16, 1)
                .put(16, Ethernet.IPV4)
                .put(8, 6)
                .put(8, 4)
                .put(16, isQuestion() ? 1 : 2);
        out.put(48, sourceMac).put(32, sender.guid()).put(48, targetMac).put(32, target.guid());
        return new EthernetFrame(
                sourceMac, isQuestion() ? Ethernet.BROADCAST : targetMac, Ethernet.ARP, Payload.wrap(bytes));
    }

    /** Builds a neighbour solicitation or advertisement. A solicitation goes to the target's solicited-node group. */
    private EthernetFrame discovery(long sourceMac) {
        Gid to = isQuestion() ? new Gid(0xff02L << 48, 0x1_ff00_0000L | (target.guid() & 0xff_ffff)) : target;
        int icmpAt = GlobalRoute.GRH_BYTES;
        byte[] bytes = new byte[icmpAt + ICMP_BYTES];
        Ip.writeV6(bytes, 0, 0, ICMP_BYTES, 0, ON_LINK_HOP_LIMIT, Ip.ICMPV6, sender, to);
        BitWriter out = new BitWriter(bytes, icmpAt)
                .put(8, isQuestion() ? SOLICITATION : ADVERTISEMENT)
                .skip(24);
        out.put(32, isQuestion() ? 0 : SOLICITED_AND_OVERRIDE).gid(isQuestion() ? target : sender);
        out.put(8, isQuestion() ? 1 : 2).put(8, 1).put(48, sourceMac);
        // The checksum covers both addresses, which lie just before the message.
        new BitWriter(bytes, icmpAt + 2).put(16, Ip.checksum(bytes, 8, bytes.length, ICMP_BYTES + Ip.ICMPV6));
        return new EthernetFrame(
                sourceMac, isQuestion() ? Ethernet.macOfGroup(to) : targetMac, Ethernet.IPV6, Payload.wrap(bytes));
    }
}
