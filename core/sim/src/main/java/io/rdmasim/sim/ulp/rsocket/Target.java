package io.rdmasim.sim.ulp.rsocket;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** rs_sge: a stretch of the peer's memory. Private data has it in network order, and a target list in the host's. */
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
