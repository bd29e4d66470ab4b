package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;
import java.util.Objects;

/** Writes big-endian fields one after another, so that code reads like a layout table. */
final class BitWriter {
    private final byte[] bytes;
    private int bit;

    BitWriter(byte[] bytes, int offset) {
        this.bytes = bytes;
        bit = offset * 8;
    }

    BitWriter put(int width, long value) {
        if (width > Bits.WIDEST) {
            return put(width - Integer.SIZE, value >>> Integer.SIZE).put(Integer.SIZE, value);
        }
        Bits.set(bytes, bit, width, value);
        return skip(width);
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
