package io.rdmasim.sim.wire;

/** ReadyToUse. */
public record CmRtu(int senderId, int receiverId) implements CmMessage {
    static final int ATTRIBUTE = 0x14;

    @Override
    public Mad encode(long transactionId) {
        return CmMad.of(ATTRIBUTE, transactionId, out -> out.put(32, senderId).put(32, receiverId));
    }
}
