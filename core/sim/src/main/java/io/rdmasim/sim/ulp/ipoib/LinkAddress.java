package io.rdmasim.sim.ulp.ipoib;

import io.rdmasim.api.Gid;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** IPoIB's hardware address: an interface's datagram queue pair, and whether it takes connections. */
record LinkAddress(boolean connected, int qpn, Gid gid) {
    static final int BYTES = 20;
    static final LinkAddress UNKNOWN = new LinkAddress(false, 0, Gid.ZERO);

    private static final int TAKES_RC = 1 << 31;
    private static final int QPN_BITS = 0xff_ffff;
    private static final long SERVICE = 0x1000_0000_0000_0000L;

    static LinkAddress read(ByteBuffer from) {
        int word = from.getInt();
        return new LinkAddress((word & TAKES_RC) != 0, word & QPN_BITS, new Gid(from.getLong(), from.getLong()));
    }

    ByteBuffer write(ByteBuffer to) {
        return to.putInt((connected ? TAKES_RC : 0) | qpn).putLong(gid.prefix()).putLong(gid.guid());
    }

    long serviceId() {
        return SERVICE | qpn;
    }

    /** Formats a GID as the driver logs it, without abbreviating zeros. */
    static String inFull(Gid gid) {
        return (HexFormat.of().toHexDigits(gid.prefix()) + HexFormat.of().toHexDigits(gid.guid()))
                .replaceAll("(....)(?!$)", "$1:");
    }
}
