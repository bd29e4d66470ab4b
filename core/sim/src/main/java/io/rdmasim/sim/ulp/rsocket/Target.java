package io.rdmasim.sim.ulp.rsocket;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A range of the peer's memory, an rs_sge. It is in network byte order in private data, and in host order in a target
 * list.
 */
record Target(long address, int rkey, int length) {
    static final int BYTES = 16;

    static Target read(ByteBuffer from) {
        return new Target(from.getLong(), from.getInt(), from.getInt());
    }

    ByteBuffer write(ByteBuffer to) {
        return to.putLong(address).putInt(rkey).putInt(length);
    }

    static ByteBuffer newEntry() {
        return ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
    }
}
