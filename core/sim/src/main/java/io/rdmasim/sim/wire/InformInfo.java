package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/** The InformInfo attribute, which starts or ends a trap subscription. A zero {@code subject} matches every port. */
public record InformInfo(Gid subject, int trap, boolean subscribe) {
    public static final int ATTRIBUTE = 0x03;
    public static final int ANY_TRAP = 0xffff;

    private static final int BYTES = 36;

    /** Encodes a subscription to generic traps of any type and producer, from any LID, to be reported to QP 1. */
    public Payload encode() {
        byte[] data = new byte[BYTES];
        BitWriter out =
                new BitWriter(data, 0).gid(subject).put(16, 0xffff).skip(32).put(8, 1);
        out.put(8, subscribe ? 1 : 0)
                .put(16, 0xffff)
                .put(16, trap)
                .put(24, Qpn.GSI)
                .skip(16)
                .put(24, 0xff_ffff);
        return Payload.wrap(data);
    }

    public static InformInfo decode(Payload data) {
        BitReader in = new BitReader(data.sharedArray(), 0);
        Gid subject = in.gid();
        boolean subscribe = in.skip(56).get(8) == 1;
        return new InformInfo(subject, in.skip(16).get(16), subscribe);
    }

    public boolean covers(Notice notice) {
        return (trap == ANY_TRAP || trap == notice.trap())
                && (subject.equals(Gid.ZERO) || subject.equals(notice.subject()));
    }
}
