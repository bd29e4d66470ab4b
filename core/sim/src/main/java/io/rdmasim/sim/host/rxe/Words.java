package io.rdmasim.sim.host.rxe;

import io.rdmasim.sim.wire.Payload;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The 64-bit words of atomics, as a little-endian host's memory holds them. */
final class Words {
    private Words() {}

    static Payload encode(long word) {
        return Payload.wrap(ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(word)
                .array());
    }

    static long decode(Payload bytes) {
        return ByteBuffer.wrap(bytes.toArray()).order(ByteOrder.LITTLE_ENDIAN).getLong();
    }
}
