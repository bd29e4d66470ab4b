package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/** IGMPv2: a host joins or leaves an IPv4 group. */
public record GroupReport(Gid member, Gid group, boolean joins) implements EthernetMessage {
    private static final int BYTES = 8;
    private static final int REPORT = 0x16;
    private static final int LEAVE = 0x17;
    private static final Gid ALL_ROUTERS = Gid.ofIpv4(0xe000_0002);

    @Override
    public EthernetFrame from(long sourceMac) {
        Gid to = joins ? group : ALL_ROUTERS;
        byte[] bytes = new byte[Ip.V4_BYTES + BYTES];
        Ip.writeV4(bytes, 0, 0, BYTES, 0, 1, Ip.IGMP, member, to);
        new BitWriter(bytes, Ip.V4_BYTES)
                .put(8, joins ? REPORT : LEAVE)
                .skip(24)
                .put(32, group.guid());
        new BitWriter(bytes, Ip.V4_BYTES + 2).put(16, Ip.checksum(bytes, Ip.V4_BYTES, bytes.length, 0));
        return new EthernetFrame(sourceMac, Ethernet.macOfGroup(to), Ethernet.IPV4, Payload.wrap(bytes));
    }

    static GroupReport decode(EthernetFrame frame) {
        BitReader in = frame.reader(12);
        Gid member = Gid.ofIpv4(in.get(32));
        boolean joins = in.skip(32).get(8) == REPORT;
        return new GroupReport(member, Gid.ofIpv4(in.skip(24).get(32)), joins);
    }
}
