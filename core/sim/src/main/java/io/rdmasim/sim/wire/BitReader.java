package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;

/** Reads what {@link BitWriter} writes. */
final class BitReader {
    private final byte[] bytes;
    private int bit;

    BitReader(byte[] bytes, int offset) {
        this.bytes = bytes;
        bit = offset * 8;
    }

    int get(int width) {
        int value = (int) Bits.get(bytes, bit, width);
        bit += width;
        return value;
    }

    long getLong() {
        return ((long) get(32) << 32) | Integer.toUnsignedLong(get(32));
    }

    long mac() {
        return ((long) get(16) << 32) | Integer.toUnsignedLong(get(32));
    }

    boolean flag() {
        return get(1) == 1;
    }

    Gid gid() {
        return new Gid(getLong(), getLong());
    }

    Payload bytes(int size) {
        Payload field = Payload.wrap(bytes).slice(bit >> 3, size);
        bit += size * 8;
        return field;
    }

    BitReader skip(int width) {
        bit += width;
        return this;
    }
}
