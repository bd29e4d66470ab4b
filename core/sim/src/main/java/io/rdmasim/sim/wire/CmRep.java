package io.rdmasim.sim.wire;

/** ConnectReply. */
public record CmRep(
        int senderId, int receiverId, CmTerms terms, int targetAckDelay, long localGuid, Payload privateData)
        implements CmMessage {
    public static final int PRIVATE_DATA_BYTES = 196;

    static final int ATTRIBUTE = 0x13;

    @Override
    public Mad encode(long transactionId) {
        return CmMad.of(ATTRIBUTE, transactionId, out -> {
            out.put(32, senderId)
                    .put(32, receiverId)
                    .skip(32)
                    .put(24, terms.qpn())
                    .skip(8 + 32);
            out.put(24, terms.startingPsn())
                    .skip(8)
                    .put(8, terms.responderResources())
                    .put(8, terms.initiatorDepth());
            out.put(5, targetAckDelay).skip(2).flag(terms.flowControl());
            out.put(3, terms.rnrRetryCount()).flag(terms.srq()).skip(4).put(64, localGuid);
            out.bytes(PRIVATE_DATA_BYTES, privateData);
        });
    }

    static CmRep decode(BitReader in) {
        int senderId = in.get(32);
        int receiverId = in.get(32);
        int qpn = in.skip(32).get(24);
        int psn = in.skip(8 + 32).get(24);
        int responderResources = in.skip(8).get(8);
        int initiatorDepth = in.get(8);
        int ackDelay = in.get(5);
        boolean flowControl = in.skip(2).flag();
        CmTerms terms = new CmTerms(qpn, psn, responderResources, initiatorDepth, 0, in.get(3), flowControl, in.flag());
        return new CmRep(senderId, receiverId, terms, ackDelay, in.skip(4).getLong(), in.bytes(PRIVATE_DATA_BYTES));
    }
}
