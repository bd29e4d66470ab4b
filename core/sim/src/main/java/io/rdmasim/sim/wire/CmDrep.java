package io.rdmasim.sim.wire;

/** DisconnectReply. */
public record CmDrep(int senderId, int receiverId) implements CmMessage {
    static final int ATTRIBUTE = 0x16;

    @Override
    public Mad encode(long transactionId) {
        return CmMad.of(ATTRIBUTE, transactionId, out -> out.put(32, senderId).put(32, receiverId));
    }
}
