package io.rdmasim.sim.wire;

import org.jspecify.annotations.Nullable;

/**
 * A connection manager (CM) message. The specification's local and remote communication IDs are called the sender's and
 * the receiver's id here.
 */
public sealed interface CmMessage permits CmReq, CmMra, CmRej, CmRep, CmRtu, CmDreq, CmDrep, SidrReq, SidrRep {
    /** Which message an MRA or a REJ answers. */
    int ANSWERS_REQ = 0;

    int ANSWERS_REP = 1;
    int ANSWERS_OTHER = 2;

    Mad encode(long transactionId);

    /** Reads the sender's id without decoding the whole message. It is 0 for a SIDR_REP. */
    static int senderIdOf(Mad mad) {
        return mad.attribute() == SidrRep.ATTRIBUTE
                ? 0
                : mad.reader(Mad.HEADER_BYTES).get(32);
    }

    /** Reads the receiver's id without decoding the whole message. It is 0 if the message has none. */
    static int receiverIdOf(Mad mad) {
        return mad.attribute() == SidrReq.ATTRIBUTE
                ? 0
                : mad.reader(Mad.HEADER_BYTES)
                        .skip(mad.attribute() == SidrRep.ATTRIBUTE ? 0 : 32)
                        .get(32);
    }

    /** Decodes a CM message. Returns null for a message type that is not modelled. */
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
