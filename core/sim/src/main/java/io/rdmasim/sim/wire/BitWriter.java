package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;
import java.util.Objects;

/** Writes big-endian fields one after another into zeroed bytes, so that code reads like a layout table. */
final class BitWriter {
    private final byte[] bytes;
    private int bit;

    BitWriter(byte[] bytes, int offset) {
        this.bytes = bytes;
        bit = offset * 8;
    }

    BitWriter put(int width, long value) {
        for (int left = width; left > 0; ) {
            int room = 8 - (bit & 7);
            int taken = Math.min(room, left);
            left -= taken;
            bytes[bit >> 3] |= (byte) (((value >>> left) & ((1 << taken) - 1)) << (room - taken));
            bit += taken;
        }
        return this;
    }

    /** Writes a field after clearing it, for bytes that may not be zero. */
    BitWriter replace(int width, long value) {
        for (int at = bit, end = bit + width; at < end; ) {
            int room = 8 - (at & 7);
            int taken = Math.min(room, end - at);
            bytes[at >> 3] &= (byte) ~(((1 << taken) - 1) << (room - taken));
            at += taken;
        }
        return put(width, value);
    }

    BitWriter flag(boolean value) {
        return put(1, value ? 1 : 0);
    }

    BitWriter gid(Gid gid) {
        return put(64, gid.prefix()).put(64, gid.guid());
    }

    /** Writes a field of {@code size} bytes. A shorter payload leaves the rest of the field unchanged. */
    BitWriter bytes(int size, Payload payload) {
        Objects.checkFromIndexSize(0, payload.length(), size);
        payload.copyTo(bytes, bit >> 3);
        return skip(size * 8);
    }

    BitWriter skip(int width) {
        bit += width;
        return this;
    }
}
