package io.rdmasim.sim.wire;

/** ConnectReply. */
public record CmRep(
        int senderId,
        int receiverId,
        int localQpn,
        int startingPsn,
        int targetAckDelay,
        int rnrRetryCount,
        long localGuid,
        Payload privateData)
        implements CmMessage {
    public static final int PRIVATE_DATA_BYTES = 196;
    static final int ATTRIBUTE = 0x13;

    @Override
    public Mad encode(long transactionId) {
        return CmMad.of(ATTRIBUTE, transactionId, out -> {
            out.put(32, senderId)
                    .put(32, receiverId)
                    .skip(32)
                    .put(24, localQpn)
                    .skip(8 + 32)
                    .put(24, startingPsn);
            out.skip(8 + 8 + 8)
                    .put(5, targetAckDelay)
                    .skip(3)
                    .put(3, rnrRetryCount)
                    .skip(5)
                    .put(64, localGuid);
            out.bytes(PRIVATE_DATA_BYTES, privateData);
        });
    }

    static CmRep decode(BitReader in) {
        return new CmRep(
                /* senderId= */ in.get(32),
                /* receiverId= */ in.get(32),
                /* localQpn= */ in.skip(32).get(24),
                /* startingPsn= */ in.skip(8 + 32).get(24),
                /* targetAckDelay= */ in.skip(8 + 8 + 8).get(5),
                /* rnrRetryCount= */ in.skip(3).get(3),
                /* localGuid= */ in.skip(5).getLong(),
                in.bytes(PRIVATE_DATA_BYTES));
    }
}
