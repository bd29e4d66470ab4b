package io.rdmasim.sim.wire;

/** Service ID resolution: asks which UD queue pair offers a service. */
public record SidrReq(int requestId, long serviceId, Payload privateData) implements CmMessage {
    public static final int PRIVATE_DATA_BYTES = 216;

    static final int ATTRIBUTE = 0x17;

    @Override
    public Mad encode(long transactionId) {
        return CmMad.of(ATTRIBUTE, transactionId, out -> {
            out.put(32, requestId).put(16, Packet.DEFAULT_PKEY).skip(16).put(64, serviceId);
            out.bytes(PRIVATE_DATA_BYTES, privateData);
        });
    }

    static SidrReq decode(BitReader in) {
        return new SidrReq(in.get(32), in.skip(32).getLong(), in.bytes(PRIVATE_DATA_BYTES));
    }
}
