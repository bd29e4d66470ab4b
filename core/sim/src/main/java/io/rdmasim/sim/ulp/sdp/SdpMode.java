package io.rdmasim.sim.ulp.sdp;

import io.rdmasim.sim.wire.Payload;

/** How one direction moves large asynchronous sends, in the order of the modes' numbers. */
enum SdpMode {
    /** All data is copied into Data messages. */
    BUFFERED,
    /** One SrcAvail is outstanding at a time, and it carries the first bytes of the data. */
    COMBINED,
    /** Several SrcAvails may be outstanding, or the sink may offer its buffer in a SinkAvail. */
    PIPELINED;

    /** The smallest buffer that is moved by zero copy. Smaller ones are not worth registering. */
    static final int ZERO_COPY_BYTES = 5119;

    private static final int BY_SINK = 8;

    /** Whether a ModeChange is about the direction in which its receiver sends. */
    static boolean isBySink(SdpMessage change) {
        return (change.fields(1).get() >> 4 & BY_SINK) != 0;
    }

    /** The mode that a ModeChange leads to from this one. Every change is to or from the combined mode. */
    SdpMode after(SdpMessage change) {
        int number = change.fields(1).get() >> 4 & (BY_SINK - 1);
        SdpMessage.require(number < values().length, "there is no such mode");
        SdpMode next = values()[number];
        SdpMessage.require(
                (this == COMBINED) != (next == COMBINED) && isBySink(change) == (this == BUFFERED),
                "that side may not change from " + this + " to " + next);
        return next;
    }

    @SuppressWarnings("EnumOrdinal") // The ordinal is the mode's number on the wire.
    Payload change(boolean bySink) {
        return SdpMessage.word((ordinal() | (bySink ? BY_SINK : 0)) << 28);
    }
}
