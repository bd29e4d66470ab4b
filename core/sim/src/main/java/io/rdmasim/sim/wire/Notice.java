package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/** A generic Notice, sent in a trap or an SA report. {@code subject} is the port that went in or out of service. */
public record Notice(int trap, int issuerLid, Gid subject, int capabilities) {
    public static final int ATTRIBUTE = 0x02;
    public static final int PORT_IN_SERVICE = 64;
    public static final int PORT_OUT_OF_SERVICE = 65;
    public static final int LINK_STATE_CHANGE = 128;
    public static final int LOCAL_CHANGE = 144;

    private static final int URGENT = 1;
    private static final int SUBNET_MANAGEMENT = 3;
    private static final int INFORMATIONAL = 4;
    private static final int CLASS_MANAGER = 4;

    public static Notice linkChanged(int switchLid) {
        return new Notice(LINK_STATE_CHANGE, switchLid, Gid.ZERO, 0);
    }

    public static Notice capabilitiesChanged(int lid, int capabilities) {
        return new Notice(LOCAL_CHANGE, lid, Gid.ZERO, capabilities);
    }

    public Payload encode() {
        byte[] data = new byte[Smp.DATA_BYTES];
        boolean link = trap == LINK_STATE_CHANGE;
        boolean local = trap == LOCAL_CHANGE;
        BitWriter out = new BitWriter(data, 0).flag(true);
        out.put(7, link ? URGENT : local ? INFORMATIONAL : SUBNET_MANAGEMENT);
        out.put(24, link ? NodeInfo.SWITCH : local ? NodeInfo.ADAPTER : CLASS_MANAGER);
        out.put(16, trap).put(16, issuerLid).skip(16);
        if (link) {
            out.put(16, issuerLid);
        } else if (local) {
            out.skip(16).put(16, issuerLid).skip(16).put(32, capabilities);
        } else {
            out.skip(48).gid(subject);
        }
        return Payload.wrap(data);
    }

    public static Notice decode(Payload data) {
        BitReader in = new BitReader(data.sharedArray(), 4);
        int trap = in.get(16);
        int issuer = in.get(16);
        in.skip(16 + 48);
        return new Notice(
                trap,
                issuer,
                trap == PORT_IN_SERVICE || trap == PORT_OUT_OF_SERVICE ? in.gid() : Gid.ZERO,
                trap == LOCAL_CHANGE ? in.get(32) : 0);
    }
}
