package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/** A path between two ports, or a query for one. RoCE has no SA, so there rdma_cm builds the record itself. */
public record PathRecord(
        long serviceId,
        Gid dgid,
        Gid sgid,
        int dlid,
        int slid,
        int flowLabel,
        int hopLimit,
        int trafficClass,
        int pkey,
        int serviceLevel,
        int mtu,
        int rate,
        int packetLifeTime) {
    public static final int ATTRIBUTE = 0x35;

    // These are the bits of a query's component mask.
    public static final long BY_DGID = 1 << 2;
    public static final long BY_SGID = 1 << 3;
    public static final long BY_DLID = 1 << 4;
    public static final long BY_SLID = 1 << 5;
    public static final long BY_PKEY = 1 << 13;

    private static final long BY_SERVICE = 3;
    private static final long REVERSIBLE = 1 << 11;
    private static final long BY_COUNT = 1 << 12;
    private static final int BYTES = 64;
    private static final int COUNT_AT = 49;
    private static final int EXACTLY = 2;

    /**
     * Builds rdma_cm's query for one reversible path (cma_query_ib_route). If {@code pkey} is 0, the SA chooses the
     * partition.
     */
    public static Mad query(long transactionId, long serviceId, Gid sgid, Gid dgid, int pkey) {
        byte[] record = new PathRecord(serviceId, dgid, sgid, 0, 0, 0, 0, 0, pkey, 0, 0, 0, 0)
                .encode()
                .sharedArray();
        record[COUNT_AT] |= 1;
        long components = BY_SERVICE | BY_DGID | BY_SGID | REVERSIBLE | BY_COUNT | (pkey == 0 ? 0 : BY_PKEY);
        return SaMad.request(Mad.GET, transactionId, ATTRIBUTE, components, Payload.wrap(record));
    }

    /** Returns the most paths that a query wants for each pair of ports. */
    public static int mostWanted(Mad query) {
        return query.method() == Mad.GET
                ? 1
                : (SaMad.components(query) & BY_COUNT) == 0
                        ? Integer.MAX_VALUE
                        : query.reader(SaMad.RECORD_AT + COUNT_AT).skip(1).get(7);
    }

    public static PathRecord decode(Payload record) {
        BitReader in = new BitReader(record.sharedArray(), 0);
        return new PathRecord(
                /* serviceId= */ in.getLong(),
                /* dgid= */ in.gid(),
                /* sgid= */ in.gid(),
                /* dlid= */ in.get(16),
                /* slid= */ in.get(16),
                /* flowLabel= */ in.skip(4).get(20),
                /* hopLimit= */ in.get(8),
                /* trafficClass= */ in.get(8),
                /* pkey= */ in.skip(8).get(16),
                /* serviceLevel= */ in.skip(12).get(4),
                Mtu.bytes(in.skip(2).get(6)),
                /* rate= */ in.skip(2).get(6),
                /* packetLifeTime= */ in.skip(2).get(6));
    }

    public Payload encode() {
        byte[] data = new byte[BYTES];
        int selector = mtu == 0 ? 0 : EXACTLY;
        BitWriter out = new BitWriter(data, 0)
                .put(64, serviceId)
                .gid(dgid)
                .gid(sgid)
                .put(16, dlid)
                .put(16, slid);
        // The number of paths and the QoS class are skipped. The flag is Reversible.
        out.skip(4)
                .put(20, flowLabel)
                .put(8, hopLimit)
                .put(8, trafficClass)
                .flag(true)
                .skip(7)
                .put(16, pkey)
                .skip(12)
                .put(4, serviceLevel);
        out.put(2, selector)
                .put(6, Mtu.code(mtu))
                .put(2, selector)
                .put(6, rate)
                .put(2, selector)
                .put(6, packetLifeTime);
        return Payload.wrap(data);
    }

    public PathRecord forService(long service) {
        return new PathRecord(
                service,
                dgid,
                sgid,
                dlid,
                slid,
                flowLabel,
                hopLimit,
                trafficClass,
                pkey,
                serviceLevel,
                mtu,
                rate,
                packetLifeTime);
    }
}
