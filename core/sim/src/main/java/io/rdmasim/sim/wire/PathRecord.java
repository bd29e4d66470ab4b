package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/** A path between two ports, and the query for one. On RoCE no administrator is asked, and rdma_cm makes it up. */
public record PathRecord(
        long serviceId,
        Gid dgid,
        Gid sgid,
        int dlid,
        int slid,
        int flowLabel,
        int hopLimit,
        int mtu,
        int rate,
        int packetLifeTime) {
    public static final int ATTRIBUTE = 0x35;
    public static final int STATUS_NO_RECORDS = 0x0300;

    private static final int RECORD_WORDS = 8;
    private static final int EXACTLY = 2;
    /** Service id, both GIDs, reversible, number of paths and P_Key: the components that rdma_cm gives. */
    private static final long QUERY_MASK = 0x380f;

    public static Mad query(long transactionId, long serviceId, Gid sgid, Gid dgid) {
        return new PathRecord(serviceId, dgid, sgid, 0, 0, 0, 0, 0, 0, 0).encode(Mad.GET, Mad.STATUS_OK, transactionId);
    }

    public Mad answer(Mad query, int status) {
        return encode(Mad.GET_RESPONSE, status, query.transactionId());
    }

    public static PathRecord decode(Mad mad) {
        BitReader in = SaMad.record(mad);
        return new PathRecord(
                /* serviceId= */ in.getLong(),
                /* dgid= */ in.gid(),
                /* sgid= */ in.gid(),
                /* dlid= */ in.get(16),
                /* slid= */ in.get(16),
                /* flowLabel= */ in.skip(4).get(20),
                /* hopLimit= */ in.get(8),
                Mtu.bytes(in.skip(8 + 8 + 16 + 16 + 2).get(6)),
                /* rate= */ in.skip(2).get(6),
                /* packetLifeTime= */ in.skip(2).get(6));
    }

    private Mad encode(int method, int status, long transactionId) {
        int selector = mtu == 0 ? 0 : EXACTLY;
        return SaMad.of(method, status, transactionId, ATTRIBUTE, RECORD_WORDS, QUERY_MASK, out -> {
            out.put(64, serviceId)
                    .gid(dgid)
                    .gid(sgid)
                    .put(16, dlid)
                    .put(16, slid)
                    .skip(4)
                    .put(20, flowLabel)
                    .put(8, hopLimit);
            // Traffic class, reversible, number of paths, P_Key, QoS class and SL.
            out.skip(8)
                    .flag(true)
                    .put(7, method == Mad.GET ? 1 : 0)
                    .put(16, Packet.DEFAULT_PKEY)
                    .skip(16);
            out.put(2, selector).put(6, Mtu.code(mtu)).put(2, selector).put(6, rate);
            out.put(2, selector).put(6, packetLifeTime);
        });
    }
}
