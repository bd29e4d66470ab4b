package io.rdmasim.sim.wire;

/** MessageReceiptAcknowledgement: the answer will take up to {@code serviceTimeout} longer. */
public record CmMra(int senderId, int receiverId, int answers, int serviceTimeout) implements CmMessage {
    static final int ATTRIBUTE = 0x11;

    @Override
    public Mad encode(long transactionId) {
        return CmMad.of(
                ATTRIBUTE,
                transactionId,
                out -> out.put(32, senderId)
                        .put(32, receiverId)
                        .put(2, answers)
                        .skip(6)
                        .put(5, serviceTimeout));
    }

    static CmMra decode(BitReader in) {
        return new CmMra(in.get(32), in.get(32), in.get(2), in.skip(6).get(5));
    }
}
