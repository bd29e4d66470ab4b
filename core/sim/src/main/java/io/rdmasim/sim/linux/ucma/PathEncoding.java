package io.rdmasim.sim.linux.ucma;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.error;
import static io.rdmasim.sim.linux.Errnos.require;

import io.rdmasim.sim.host.rdmacm.UserId;
import io.rdmasim.sim.linux.uverbs.AhEncoding;
import io.rdmasim.sim.wire.Mtu;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PathRecord;
import io.rdmasim.sim.wire.Payload;
import java.nio.ByteBuffer;

/** A path in the two layouts of ib_user_sa.h. */
final class PathEncoding {
    /** The size of ib_user_path_rec. */
    static final int USER_PATH_BYTES = 64;

    /** The size of ib_path_rec_data, which holds flags and then the record as it is on the wire. */
    static final int PATH_DATA_BYTES = 72;

    /** The flags of the primary path for MADs and for both directions. */
    private static final int PRIMARY = 0x2b;

    private static final int RECORD_AT = 8;
    private static final int PKEY_AT = 52;
    private static final byte EXACTLY = 2;

    private PathEncoding() {}

    /** Writes an ib_user_path_rec. Of a route that is not resolved, it holds only the GIDs and the P_Key. */
    static void putUserPath(ByteBuffer out, UserId.Route route) {
        int start = out.position();
        PathRecord path = route.path();
        AhEncoding.putGid(out, path == null ? route.destinationGid() : path.dgid());
        AhEncoding.putGid(out, path == null ? route.sourceGid() : path.sgid());
        if (path == null) {
            out.putChar(start + PKEY_AT, bigEndian(Packet.DEFAULT_PKEY));
            return;
        }
        out.putChar(bigEndian(path.dlid())).putChar(bigEndian(path.slid()));
        out.putInt(/* raw_traffic */ 0)
                .putInt(Integer.reverseBytes(path.flowLabel()))
                .putInt(/* reversible */ 1);
        out.putInt(Mtu.code(path.mtu())).putChar(bigEndian(path.pkey())).put((byte) path.hopLimit());
        out.put((byte) path.trafficClass()).put(/* numb_path */ (byte) 1).put((byte) path.serviceLevel());
        out.put(EXACTLY).put(EXACTLY).put((byte) path.rate()).put(EXACTLY).put((byte) path.packetLifeTime());
    }

    static void putPathData(ByteBuffer out, PathRecord path) {
        out.putInt(PRIMARY).putInt(0).put(path.encode().toArray());
    }

    /** Returns the primary path of an array of ib_path_rec_data. */
    static PathRecord primaryOf(ByteBuffer paths) {
        require(paths.capacity() % PATH_DATA_BYTES == 0, EINVAL);
        for (int at = 0; at < paths.capacity(); at += PATH_DATA_BYTES) {
            if (paths.getInt(at) == PRIMARY) {
                byte[] record = new byte[PATH_DATA_BYTES - RECORD_AT];
                paths.get(at + RECORD_AT, record);
                return PathRecord.decode(Payload.wrap(record));
            }
        }
        throw error(EINVAL);
    }

    static char bigEndian(int value) {
        return Character.reverseBytes((char) value);
    }
}
