package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/** ConnectRequest for an RC connection with one path. Timeouts are exponents: 4.096 us times 2 to that power. */
public record CmReq(
        int senderId,
        long serviceId,
        long localGuid,
        CmTerms terms,
        int remoteResponseTimeout,
        int localResponseTimeout,
        int mtu,
        int maxRetries,
        Path path,
        Payload privateData)
        implements CmMessage {
    public static final int PRIVATE_DATA_BYTES = 92;

    static final int ATTRIBUTE = 0x10;

    private static final int ALTERNATE_PATH_BITS = 44 * 8;

    /**
     * The primary path, seen from the sender. With a hop limit of 0 or 1 it stays in the subnet (cm_format_req), and
     * needs no GRH.
     */
    public record Path(
            int localLid,
            int remoteLid,
            Gid localGid,
            Gid remoteGid,
            int flowLabel,
            int rate,
            int trafficClass,
            int hopLimit,
            int pkey,
            int serviceLevel,
            int ackTimeout) {}

    @Override
    public Mad encode(long transactionId) {
        return CmMad.of(ATTRIBUTE, transactionId, out -> {
            out.put(32, senderId).skip(32).put(64, serviceId).put(64, localGuid).skip(32 + 32);
            out.put(24, terms.qpn()).put(8, terms.responderResources()).skip(24).put(8, terms.initiatorDepth());
            out.skip(24).put(5, remoteResponseTimeout).skip(2).flag(terms.flowControl());
            out.put(24, terms.startingPsn()).put(5, localResponseTimeout).put(3, terms.retryCount());
            out.put(16, path.pkey).put(4, Mtu.code(mtu)).skip(1).put(3, terms.rnrRetryCount());
            out.put(4, maxRetries).flag(terms.srq()).skip(3);
            out.put(16, path.localLid)
                    .put(16, path.remoteLid)
                    .gid(path.localGid)
                    .gid(path.remoteGid);
            out.put(20, path.flowLabel)
                    .skip(6)
                    .put(6, path.rate)
                    .put(8, path.trafficClass)
                    .put(8, path.hopLimit);
            out.put(4, path.serviceLevel)
                    .flag(path.hopLimit <= 1)
                    .skip(3)
                    .put(5, path.ackTimeout)
                    .skip(3);
            out.skip(ALTERNATE_PATH_BITS).bytes(PRIVATE_DATA_BYTES, privateData);
        });
    }

    /** Returns the path as the receiver of the REQ sees it, like cm_format_paths_from_req. */
    public PathRecord pathOfReceiver() {
        return new PathRecord(
                serviceId,
                /* dgid= */ path.localGid,
                /* sgid= */ path.remoteGid,
                /* dlid= */ path.localLid,
                /* slid= */ path.remoteLid,
                path.flowLabel,
                path.hopLimit,
                path.trafficClass,
                path.pkey,
                path.serviceLevel,
                mtu,
                path.rate,
                Math.max(0, path.ackTimeout - 1));
    }

    static CmReq decode(BitReader in) {
        int senderId = in.get(32);
        long serviceId = in.skip(32).getLong();
        long guid = in.getLong();
        int qpn = in.skip(32 + 32).get(24);
        int responderResources = in.get(8);
        int initiatorDepth = in.skip(24).get(8);
        int remoteResponseTimeout = in.skip(24).get(5);
        boolean flowControl = in.skip(2).flag();
        int psn = in.get(24);
        int localResponseTimeout = in.get(5);
        int retryCount = in.get(3);
        int pkey = in.get(16);
        int mtu = Mtu.bytes(in.get(4));
        int rnrRetryCount = in.skip(1).get(3);
        int maxRetries = in.get(4);
        CmTerms terms = new CmTerms(
                qpn, psn, responderResources, initiatorDepth, retryCount, rnrRetryCount, flowControl, in.flag());
        Path path = new Path(
                /* localLid= */ in.skip(3).get(16),
                /* remoteLid= */ in.get(16),
                /* localGid= */ in.gid(),
                /* remoteGid= */ in.gid(),
                /* flowLabel= */ in.get(20),
                /* rate= */ in.skip(6).get(6),
                /* trafficClass= */ in.get(8),
                /* hopLimit= */ in.get(8),
                pkey,
                /* serviceLevel= */ in.get(4),
                /* ackTimeout= */ in.skip(4).get(5));
        Payload privateData = in.skip(3 + ALTERNATE_PATH_BITS).bytes(PRIVATE_DATA_BYTES);
        return new CmReq(
                senderId,
                serviceId,
                guid,
                terms,
                remoteResponseTimeout,
                localResponseTimeout,
                mtu,
                maxRetries,
                path,
                privateData);
    }
}
