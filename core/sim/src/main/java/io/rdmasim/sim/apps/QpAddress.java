package io.rdmasim.sim.apps;

import io.rdmasim.api.Gid;
import java.nio.ByteBuffer;

/** What the two sides of a connection made by hand tell each other. The GID is zero if none is in use. */
record QpAddress(int lid, int qpn, int psn, Gid gid) {
    private static final int BYTES = 3 * Integer.BYTES + 2 * Long.BYTES;

    /** Reads an address, and leaves {@code message} at the data that follows it. */
    static QpAddress read(ByteBuffer message) {
        return new QpAddress(
                message.getInt(), message.getInt(), message.getInt(), new Gid(message.getLong(), message.getLong()));
    }

    byte[] followedBy(byte[] more) {
        ByteBuffer message =
                ByteBuffer.allocate(BYTES + more.length).putInt(lid).putInt(qpn).putInt(psn);
        return message.putLong(gid.prefix()).putLong(gid.guid()).put(more).array();
    }
}
