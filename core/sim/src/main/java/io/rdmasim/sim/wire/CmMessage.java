package io.rdmasim.sim.wire;

import org.jspecify.annotations.Nullable;

/** A message of the connection manager. What the specification calls the local and remote ids are the sender's and the receiver's. */
public sealed interface CmMessage permits CmReq, CmMra, CmRej, CmRep, CmRtu, CmDreq, CmDrep, SidrReq, SidrRep {
    /** Which message an MRA or a REJ answers. */
    int ANSWERS_REQ = 0;

    int ANSWERS_REP = 1;
    int ANSWERS_OTHER = 2;

    Mad encode(long transactionId);

    /** The sender's id in any message, without decoding it. */
    static int senderIdOf(Mad mad) {
        return mad.attribute() == SidrRep.ATTRIBUTE
                ? 0
                : mad.reader(Mad.HEADER_BYTES).get(32);
    }

    /** Likewise the receiver's, or 0. */
    static int receiverIdOf(Mad mad) {
        return mad.attribute() == SidrReq.ATTRIBUTE
                ? 0
                : mad.reader(Mad.HEADER_BYTES)
                        .skip(mad.attribute() == SidrRep.ATTRIBUTE ? 0 : 32)
                        .get(32);
    }

    /** Null for a message that is not modelled. */
    static @Nullable CmMessage decode(Mad mad) {
        BitReader in = mad.reader(Mad.HEADER_BYTES);
        return switch (mad.attribute()) {
            case CmReq.ATTRIBUTE -> CmReq.decode(in);
            case CmMra.ATTRIBUTE -> CmMra.decode(in);
            case CmRej.ATTRIBUTE -> CmRej.decode(in);
            case CmRep.ATTRIBUTE -> CmRep.decode(in);
            case CmRtu.ATTRIBUTE -> new CmRtu(in.get(32), in.get(32));
            case CmDreq.ATTRIBUTE -> new CmDreq(in.get(32), in.get(32), in.get(24));
            case CmDrep.ATTRIBUTE -> new CmDrep(in.get(32), in.get(32));
            case SidrReq.ATTRIBUTE -> SidrReq.decode(in);
            case SidrRep.ATTRIBUTE -> SidrRep.decode(in);
            default -> null;
        };
    }
}
