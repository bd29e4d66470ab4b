package io.rdmasim.sim.wire;

/** The subnet administrator's description of a path, and the query for one between two ports. */
public record PathRecord(
        long serviceId, Gid dgid, Gid sgid, int dlid, int slid, int mtu, int rate, int packetLifeTime) {
    public static final int ATTRIBUTE = 0x35;
    public static final int STATUS_NO_RECORDS = 0x0300;

    /** After the common header come an RMPP header and the SM_Key. */
    private static final int ATTRIBUTE_OFFSET_AT = 44;

    private static final int RECORD_AT = 56;
    private static final int RECORD_WORDS = 8;
    private static final int EXACTLY = 2;
    /** Service id, both GIDs, reversible, number of paths and P_Key: the components that rdma_cm gives. */
    private static final long QUERY_MASK = 0x380f;

    public static Mad query(long transactionId, long serviceId, Gid sgid, Gid dgid) {
        return new PathRecord(serviceId, dgid, sgid, 0, 0, 0, 0, 0).encode(Mad.GET, Mad.STATUS_OK, transactionId);
    }

    public Mad answer(Mad query, int status) {
        return encode(Mad.GET_RESPONSE, status, query.transactionId());
    }

    public static PathRecord decode(Mad mad) {
        BitReader in = mad.reader(RECORD_AT);
        return new PathRecord(
                /* serviceId= */ in.getLong(),
                /* dgid= */ in.gid(),
                /* sgid= */ in.gid(),
                /* dlid= */ in.get(16),
                /* slid= */ in.get(16),
                Mtu.bytes(in.skip(32 + 8 + 8 + 16 + 16 + 2).get(6)),
                /* rate= */ in.skip(2).get(6),
                /* packetLifeTime= */ in.skip(2).get(6));
    }

    private Mad encode(int method, int status, long transactionId) {
        Mad mad = Mad.header(Mad.CLASS_SA, method, status, transactionId, ATTRIBUTE, 0);
        boolean query = method == Mad.GET;
        int selector = mtu == 0 ? 0 : EXACTLY;
        BitWriter out = mad.writer(ATTRIBUTE_OFFSET_AT)
                .put(16, query ? 0 : RECORD_WORDS)
                .skip(16)
                .put(64, QUERY_MASK);
        out.put(64, serviceId).gid(dgid).gid(sgid).put(16, dlid).put(16, slid);
        // Flow label and hop limit, traffic class, reversible, number of paths, P_Key, QoS class and SL.
        out.skip(32 + 8)
                .flag(true)
                .put(7, query ? 1 : 0)
                .put(16, Packet.DEFAULT_PKEY)
                .skip(16);
        out.put(2, selector)
                .put(6, Mtu.code(mtu))
                .put(2, selector)
                .put(6, rate)
                .put(2, selector)
                .put(6, packetLifeTime);
        return mad;
    }
}
