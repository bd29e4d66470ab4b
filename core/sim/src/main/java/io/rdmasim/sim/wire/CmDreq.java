package io.rdmasim.sim.wire;

/** DisconnectRequest. */
public record CmDreq(int senderId, int receiverId, int remoteQpn) implements CmMessage {
    static final int ATTRIBUTE = 0x15;

    public CmDrep reply() {
        return new CmDrep(/* senderId= */ receiverId, /* receiverId= */ senderId);
    }

    @Override
    public Mad encode(long transactionId) {
        return CmMad.of(
                ATTRIBUTE,
                transactionId,
                out -> out.put(32, senderId).put(32, receiverId).put(24, remoteQpn));
    }
}
