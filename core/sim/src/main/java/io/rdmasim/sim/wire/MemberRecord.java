package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/** MCMemberRecord: a port's full membership of a multicast group. The administrator fills in the LID and the MTU. */
public record MemberRecord(Gid group, Gid port, int qkey, int lid, int mtu) {
    public static final int ATTRIBUTE = 0x38;

    private static final int BYTES = 52;
    private static final int EXACTLY = 2;
    private static final int LINK_LOCAL_SCOPE = 2;
    private static final int FULL_MEMBER = 1;

    /**
     * The component mask of a join, which is enough to create the group: both GIDs, Q_Key, traffic class, P_Key, SL,
     * flow label and join state.
     */
    private static final long COMPONENTS = 0x1_30c7;

    public Mad join(long transactionId) {
        return SaMad.request(Mad.SET, transactionId, ATTRIBUTE, COMPONENTS, encode());
    }

    public Mad leave(long transactionId) {
        return SaMad.request(Mad.DELETE, transactionId, ATTRIBUTE, COMPONENTS, encode());
    }

    public static MemberRecord decode(Payload record) {
        BitReader in = new BitReader(record.sharedArray(), 0);
        return new MemberRecord(
                in.gid(), in.gid(), in.get(32), in.get(16), Mtu.bytes(in.skip(2).get(6)));
    }

    public Payload encode() {
        byte[] data = new byte[BYTES];
        BitWriter out =
                new BitWriter(data, 0).gid(group).gid(port).put(32, qkey).put(16, lid);
        out.put(2, mtu == 0 ? 0 : EXACTLY).put(6, Mtu.code(mtu));
        // The skipped fields are the traffic class, and then rate, packet lifetime, SL, flow label and hop limit.
        out.skip(8)
                .put(16, Packet.DEFAULT_PKEY)
                .skip(16 + 32)
                .put(4, LINK_LOCAL_SCOPE)
                .put(4, FULL_MEMBER);
        return Payload.wrap(data);
    }
}
