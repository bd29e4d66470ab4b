package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/** MCMemberRecord: a port's full membership of a multicast group. The administrator fills in the LID and the MTU. */
public record MemberRecord(Gid group, Gid port, int qkey, int lid, int mtu) {
    public static final int ATTRIBUTE = 0x38;
    public static final int STATUS_NO_RESOURCES = 0x0100;
    public static final int STATUS_INVALID = 0x0200;

    private static final int RECORD_WORDS = 7;
    private static final int EXACTLY = 2;
    private static final int LINK_LOCAL_SCOPE = 2;
    private static final int FULL_MEMBER = 1;

    /** Both GIDs, Q_Key, traffic class, P_Key, SL, flow label and join state: enough to create the group. */
    private static final long COMPONENTS = 0x1_30c7;

    public Mad join(long transactionId) {
        return encode(Mad.SET, Mad.STATUS_OK, transactionId);
    }

    public Mad leave(long transactionId) {
        return encode(Mad.DELETE, Mad.STATUS_OK, transactionId);
    }

    public Mad answer(Mad request, int status) {
        return encode(
                request.method() == Mad.DELETE ? Mad.DELETE_RESPONSE : Mad.GET_RESPONSE,
                status,
                request.transactionId());
    }

    public static MemberRecord decode(Mad mad) {
        BitReader in = SaMad.record(mad);
        return new MemberRecord(
                in.gid(), in.gid(), in.get(32), in.get(16), Mtu.bytes(in.skip(2).get(6)));
    }

    private Mad encode(int method, int status, long transactionId) {
        return SaMad.of(method, status, transactionId, ATTRIBUTE, RECORD_WORDS, COMPONENTS, out -> {
            out.gid(group)
                    .gid(port)
                    .put(32, qkey)
                    .put(16, lid)
                    .put(2, mtu == 0 ? 0 : EXACTLY)
                    .put(6, Mtu.code(mtu));
            // The gaps are the traffic class; then rate, life time, SL, flow label and hop limit.
            out.skip(8)
                    .put(16, Packet.DEFAULT_PKEY)
                    .skip(16 + 32)
                    .put(4, LINK_LOCAL_SCOPE)
                    .put(4, FULL_MEMBER);
        });
    }
}
