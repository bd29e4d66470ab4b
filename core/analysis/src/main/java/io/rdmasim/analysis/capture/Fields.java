package io.rdmasim.analysis.capture;

import io.rdmasim.api.Gid;
import java.nio.ByteBuffer;

/** Reads big-endian fields of bytes that the snap length may have cut short. */
record Fields(ByteBuffer bytes, int start) {
    /** The value of a field that was not captured. */
    static final int CUT = -1;

    Fields from(int offset) {
        return new Fields(bytes, start + offset);
    }

    boolean has(int length) {
        return start + length <= bytes.limit();
    }

    /** Reads an unsigned field of up to three bytes. */
    int get(int offset, int length) {
        return (int) getLong(offset, length);
    }

    long getLong(int offset, int length) {
        if (!has(offset + length)) {
            return CUT;
        }
        long value = 0;
        for (int i = 0; i < length; i++) {
            value = (value << 8) | (bytes.get(start + offset + i) & 0xff);
        }
        return value;
    }

    /** Reads {@code width} bits of one byte, of which the lowest is bit {@code shift}. */
    int bits(int offset, int shift, int width) {
        return has(offset + 1) ? (get(offset, 1) >> shift) & ((1 << width) - 1) : CUT;
    }

    Gid gid(int offset) {
        return new Gid(getLong(offset, 8), getLong(offset + 8, 8));
    }
}
