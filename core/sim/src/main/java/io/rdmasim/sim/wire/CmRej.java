package io.rdmasim.sim.wire;

/**
 * ConnectReject.
 *
 * @param senderGuid the sender's CA GUID, carried only with {@link #TIMEOUT}, where the receiver's id may be unknown
 *     (cm_acquire_rejected_id)
 */
public record CmRej(int senderId, int receiverId, int answers, int reason, long senderGuid, Payload privateData)
        implements CmMessage {
    public static final int TIMEOUT = 4;
    public static final int INVALID_SERVICE_ID = 8;
    public static final int STALE_CONNECTION = 10;
    public static final int CONSUMER_DEFINED = 28;
    /** The highest reason that the specification defines. */
    public static final int LAST_REASON = 33;

    public static final int PRIVATE_DATA_BYTES = 148;
    static final int ATTRIBUTE = 0x12;
    private static final int UNUSED_INFO_BITS = (72 - Long.BYTES) * 8;

    @Override
    public Mad encode(long transactionId) {
        return CmMad.of(ATTRIBUTE, transactionId, out -> {
            out.put(32, senderId).put(32, receiverId).put(2, answers).skip(6);
            out.put(7, reason == TIMEOUT ? Long.BYTES : 0).skip(1).put(16, reason);
            out.put(64, senderGuid).skip(UNUSED_INFO_BITS).bytes(PRIVATE_DATA_BYTES, privateData);
        });
    }

    static CmRej decode(BitReader in) {
        return new CmRej(
                /* senderId= */ in.get(32),
                /* receiverId= */ in.get(32),
                /* answers= */ in.get(2),
                /* reason= */ in.skip(6 + 8).get(16),
                /* senderGuid= */ in.getLong(),
                in.skip(UNUSED_INFO_BITS).bytes(PRIVATE_DATA_BYTES));
    }

    /** Returns the text that Linux's ibcm_reject_msg gives, for the reasons that this model sends. */
    public static String describe(int reason) {
        return switch (reason) {
            case TIMEOUT -> "timeout";
            case INVALID_SERVICE_ID -> "invalid service ID";
            case STALE_CONNECTION -> "stale conn";
            case CONSUMER_DEFINED -> "consumer defined";
            default -> "unrecognized reason";
        };
    }
}
