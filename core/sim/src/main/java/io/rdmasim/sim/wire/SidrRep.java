package io.rdmasim.sim.wire;

/** The answer to a {@link SidrReq}. */
public record SidrRep(int requestId, int status, int qpn, long serviceId, int qkey, Payload privateData)
        implements CmMessage {
    public static final int SUCCESS = 0;
    public static final int UNSUPPORTED = 1;
    public static final int REJECT = 2;
    public static final int PRIVATE_DATA_BYTES = 136;

    static final int ATTRIBUTE = 0x18;

    private static final int ADDITIONAL_INFO_BITS = 72 * 8;

    @Override
    public Mad encode(long transactionId) {
        return CmMad.of(ATTRIBUTE, transactionId, out -> {
            out.put(32, requestId)
                    .put(8, status)
                    .skip(24)
                    .put(24, qpn)
                    .skip(8)
                    .put(64, serviceId)
                    .put(32, qkey);
            out.skip(ADDITIONAL_INFO_BITS).bytes(PRIVATE_DATA_BYTES, privateData);
        });
    }

    static SidrRep decode(BitReader in) {
        return new SidrRep(
                /* requestId= */ in.get(32),
                /* status= */ in.get(8),
                /* qpn= */ in.skip(24).get(24),
                /* serviceId= */ in.skip(8).getLong(),
                /* qkey= */ in.get(32),
                in.skip(ADDITIONAL_INFO_BITS).bytes(PRIVATE_DATA_BYTES));
    }
}
