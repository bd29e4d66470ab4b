package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/** The PortInfo attribute: the fields that the model has. */
public record PortInfo(int lid, int smLid, int localPort, PortState state, LinkRate rate, int mtu) {
    private static final int TRAPS_AND_EXTENDED_SPEEDS = (1 << 3) | (1 << 14);
    private static final int POLLING = 2;
    private static final int LINK_UP = 5;
    private static final int VL0_ONLY = 1;

    /** What a manager writes to give these LIDs and ask for this state. */
    public PortInfo with(int newLid, int newSmLid, PortState newState) {
        return new PortInfo(newLid, newSmLid, localPort, newState, rate, mtu);
    }

    /** In a Set the physical state is 0, which leaves it alone. */
    public Payload encode(boolean set) {
        byte[] data = new byte[Smp.DATA_BYTES];
        int width = rate.widthCode();
        int speed = rate.speed().code();
        int extended = rate.speed().extendedCode();
        int physical = set ? 0 : state == PortState.DOWN ? POLLING : LINK_UP;
        BitWriter out =
                new BitWriter(data, 8).put(64, Gid.DEFAULT_PREFIX).put(16, lid).put(16, smLid);
        out.put(32, TRAPS_AND_EXTENDED_SPEEDS)
                .skip(32)
                .put(8, localPort)
                .put(8, width | 1)
                .put(8, width | 1)
                .put(8, width);
        // A port that supports a speed supports the slower ones too.
        out.put(4, 2L * speed - 1)
                .put(4, state.code())
                .put(4, physical)
                .put(4, POLLING)
                .skip(8);
        out.put(4, speed)
                .put(4, 2L * speed - 1)
                .put(4, Mtu.code(mtu))
                .skip(4)
                .put(4, VL0_ONLY)
                .skip(4 + 24 + 4);
        out.put(4, Mtu.code(mtu)).skip(8).put(4, VL0_ONLY);
        int extendedSet = Math.max(0, 2 * extended - 1);
        new BitWriter(data, 62).put(4, extended).put(4, extendedSet).put(8, extendedSet);
        return Payload.wrap(data);
    }

    public static PortInfo decode(Payload payload) {
        byte[] data = payload.sharedArray();
        BitReader in = new BitReader(data, 16);
        int lid = in.get(16);
        int smLid = in.get(16);
        int localPort = in.skip(64).get(8);
        int lanes = LinkRate.lanesOf(in.skip(16).get(8));
        PortState state = PortState.of(in.skip(4).get(4));
        LaneSpeed speed = LaneSpeed.of(in.skip(16).get(4), new BitReader(data, 62).get(4));
        return new PortInfo(
                lid,
                smLid,
                localPort,
                state,
                LinkRate.of(lanes, speed),
                Mtu.bytes(in.skip(4).get(4)));
    }
}
