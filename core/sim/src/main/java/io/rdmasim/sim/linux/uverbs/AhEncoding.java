package io.rdmasim.sim.linux.uverbs;

import static java.util.Objects.requireNonNullElse;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.Gid;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.LinkRate;
import java.nio.ByteBuffer;

/**
 * Address attributes in the two layouts of ib_user_verbs.h. Every method works at the position of a little-endian
 * buffer, and advances it.
 */
public final class AhEncoding {
    /** The size of both ib_uverbs_ah_attr and ib_uverbs_qp_dest. */
    public static final int BYTES = 32;

    private AhEncoding() {}

    /** Writes an ib_uverbs_ah_attr. */
    public static void putAhAttr(ByteBuffer out, AhAttributes address) {
        putGid(out, requireNonNullElse(address.gid(), Gid.ZERO));
        out.putInt(address.flowLabel()).put((byte) address.gidIndex()).put((byte) address.hopLimit());
        out.put((byte) address.trafficClass()).put((byte) 0).putShort((short) address.lid());
        putLocalRoute(out, address);
        out.put((byte) 0);
    }

    /** Writes a GID, which is big-endian in every structure. */
    public static void putGid(ByteBuffer out, Gid gid) {
        out.putLong(Long.reverseBytes(gid.prefix())).putLong(Long.reverseBytes(gid.guid()));
    }

    public static Gid getGid(ByteBuffer in) {
        return new Gid(Long.reverseBytes(in.getLong()), Long.reverseBytes(in.getLong()));
    }

    static void putQpDest(ByteBuffer out, AhAttributes address) {
        putGid(out, requireNonNullElse(address.gid(), Gid.ZERO));
        out.putInt(address.flowLabel()).putShort((short) address.lid()).putShort((short) 0);
        out.put((byte) address.gidIndex()).put((byte) address.hopLimit()).put((byte) address.trafficClass());
        putLocalRoute(out, address);
    }

    static AhAttributes getAhAttr(ByteBuffer in) {
        Gid gid = getGid(in);
        int flowLabel = in.getInt();
        int gidIndex = getByte(in);
        int hopLimit = getByte(in);
        int trafficClass = getByte(in);
        skip(in, 1);
        AhAttributes address = getLocalRoute(in, in.getChar(), gid, gidIndex, flowLabel, hopLimit, trafficClass);
        skip(in, 1);
        return address;
    }

    static AhAttributes getQpDest(ByteBuffer in) {
        Gid gid = getGid(in);
        int flowLabel = in.getInt();
        int lid = in.getChar();
        skip(in, 2);
        int gidIndex = getByte(in);
        int hopLimit = getByte(in);
        int trafficClass = getByte(in);
        return getLocalRoute(in, lid, gid, gidIndex, flowLabel, hopLimit, trafficClass);
    }

    static int getByte(ByteBuffer in) {
        return Byte.toUnsignedInt(in.get());
    }

    static void skip(ByteBuffer buffer, int bytes) {
        buffer.position(buffer.position() + bytes);
    }

    /** Writes the five bytes from sl to port_num, which both layouts have in the same order. */
    private static void putLocalRoute(ByteBuffer out, AhAttributes address) {
        out.put((byte) address.serviceLevel()).put((byte) address.pathBits());
        out.put((byte) LinkRate.pathRateCodeOf(address.staticRate()));
        out.put((byte) (address.gid() == null ? 0 : 1)).put((byte) address.port());
    }

    private static AhAttributes getLocalRoute(
            ByteBuffer in, int lid, Gid gid, int gidIndex, int flowLabel, int hopLimit, int trafficClass) {
        int serviceLevel = getByte(in);
        int pathBits = getByte(in);
        double rate = LinkRate.gbpsOfPathRate(getByte(in));
        boolean global = in.get() != 0;
        int port = getByte(in);
        AhAttributes address = global
                ? AhAttributes.global(port, lid, gid, gidIndex)

                        // Linux does not check the label, and UCX sets bits beyond its 20.
                        .withFlowLabel(flowLabel & GlobalRoute.MAX_FLOW_LABEL)
                        .withHopLimit(hopLimit)
                        .withTrafficClass(trafficClass)
                : AhAttributes.local(port, lid);
        return address.withServiceLevel(serviceLevel).withPathBits(pathBits).withStaticRate(rate);
    }
}
