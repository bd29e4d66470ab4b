package io.rdmasim.sim.wire;

/** ConnectRequest for an RC connection with one path. Timeouts are exponents: 4.096 us times 2 to that power. */
public record CmReq(
        int senderId,
        long serviceId,
        long localGuid,
        int localQpn,
        int remoteResponseTimeout,
        int startingPsn,
        int localResponseTimeout,
        int retryCount,
        int mtu,
        int rnrRetryCount,
        int maxRetries,
        Path path,
        Payload privateData)
        implements CmMessage {
    public static final int PRIVATE_DATA_BYTES = 92;
    static final int ATTRIBUTE = 0x10;
    private static final int ALTERNATE_PATH_BITS = 44 * 8;

    /** The primary path, seen from the sender. */
    public record Path(int localLid, int remoteLid, Gid localGid, Gid remoteGid, int rate, int ackTimeout) {}

    @Override
    public Mad encode(long transactionId) {
        return CmMad.of(ATTRIBUTE, transactionId, out -> {
            out.put(32, senderId).skip(32).put(64, serviceId).put(64, localGuid).skip(32 + 32);
            // No responder resources or initiator depth: there is no RDMA READ.
            out.put(24, localQpn)
                    .skip(8 + 32 + 24)
                    .put(5, remoteResponseTimeout)
                    .skip(2 + 1);
            out.put(24, startingPsn)
                    .put(5, localResponseTimeout)
                    .put(3, retryCount)
                    .put(16, Packet.DEFAULT_PKEY);
            out.put(4, Mtu.code(mtu))
                    .skip(1)
                    .put(3, rnrRetryCount)
                    .put(4, maxRetries)
                    .skip(4);
            out.put(16, path.localLid)
                    .put(16, path.remoteLid)
                    .gid(path.localGid)
                    .gid(path.remoteGid);
            // Flow label, rate, traffic class, hop limit, SL, subnet local, ACK timeout.
            out.skip(26)
                    .put(6, path.rate)
                    .skip(8 + 8 + 4)
                    .flag(true)
                    .skip(3)
                    .put(5, path.ackTimeout)
                    .skip(3);
            out.skip(ALTERNATE_PATH_BITS).bytes(PRIVATE_DATA_BYTES, privateData);
        });
    }

    static CmReq decode(BitReader in) {
        return new CmReq(
                /* senderId= */ in.get(32),
                /* serviceId= */ in.skip(32).getLong(),
                /* localGuid= */ in.getLong(),
                /* localQpn= */ in.skip(32 + 32).get(24),
                /* remoteResponseTimeout= */ in.skip(8 + 32 + 24).get(5),
                /* startingPsn= */ in.skip(2 + 1).get(24),
                /* localResponseTimeout= */ in.get(5),
                /* retryCount= */ in.get(3),
                Mtu.bytes(in.skip(16).get(4)),
                /* rnrRetryCount= */ in.skip(1).get(3),
                /* maxRetries= */ in.get(4),
                new Path(
                        /* localLid= */ in.skip(4).get(16),
                        /* remoteLid= */ in.get(16),
                        /* localGid= */ in.gid(),
                        /* remoteGid= */ in.gid(),
                        /* rate= */ in.skip(26).get(6),
                        /* ackTimeout= */ in.skip(24).get(5)),
                in.skip(3 + ALTERNATE_PATH_BITS).bytes(PRIVATE_DATA_BYTES));
    }
}
