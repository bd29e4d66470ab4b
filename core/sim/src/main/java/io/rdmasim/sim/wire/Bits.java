package io.rdmasim.sim.wire;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;

/** Reads and writes a big-endian field anywhere in an array, by one access to the eight bytes around it. */
final class Bits {
    /** The widest field that fits eight bytes wherever it starts. */
    static final int WIDEST = Long.SIZE - Byte.SIZE;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private Bits() {}

    static long get(byte[] bytes, int firstBit, int width) {
        int at = wordOf(bytes, firstBit, width);
        return (load(bytes, at) << (firstBit - at * Byte.SIZE)) >>> (Long.SIZE - width);
    }

    /** Replaces a field with the low bits of {@code value}. */
    static void set(byte[] bytes, int firstBit, int width, long value) {
        int at = wordOf(bytes, firstBit, width);
        int shift = Long.SIZE - width - (firstBit - at * Byte.SIZE);
        long mask = ((1L << width) - 1) << shift;
        long word = (load(bytes, at) & ~mask) | ((value << shift) & mask);
        if (bytes.length >= Long.BYTES) {
            WORDS.set(bytes, at, word);
        } else {
            ByteBuffer.allocate(Long.BYTES).putLong(word).get(0, bytes);
        }
    }

    /** Returns where the eight bytes that hold a field begin. Near the array's end they begin before the field. */
    private static int wordOf(byte[] bytes, int firstBit, int width) {
        Objects.checkIndex((firstBit + width - 1) >> 3, bytes.length);
        return Math.max(0, Math.min(firstBit >> 3, bytes.length - Long.BYTES));
    }

    private static long load(byte[] bytes, int at) {
        return (long) WORDS.get(bytes.length >= Long.BYTES ? bytes : Arrays.copyOf(bytes, Long.BYTES), at);
    }
}
