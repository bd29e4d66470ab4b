package io.rdmasim.sim.wire;

import io.rdmasim.sim.engine.Digest;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An immutable sequence of bytes: either an array, or a range of a generated pattern that needs no memory. */
public final class Payload {
    /** The pattern whose bytes are all zero. */
    public static final long ZEROS = 0;

    public static final Payload EMPTY = pattern(ZEROS, 0, 0);

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final byte @Nullable [] bytes;
    private final long pattern;
    private final long offset;
    private final int length;

    private Payload(byte @Nullable [] bytes, long pattern, long offset, int length) {
        this.bytes = bytes;
        this.pattern = pattern;
        this.offset = offset;
        this.length = length;
    }

    /** Takes the array over: the caller must not change it afterwards. */
    public static Payload wrap(byte[] bytes) {
        return new Payload(bytes, 0, 0, bytes.length);
    }

    /** Returns the eight bytes of a value in network byte order. */
    public static Payload ofLong(long value) {
        return wrap(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
    }

    public static Payload pattern(long pattern, long offset, int length) {
        return new Payload(null, pattern, offset, length);
    }

    /** Concatenates payloads. It copies only if they are not adjacent ranges of one array or pattern. */
    public static Payload concat(List<Payload> parts) {
        Payload joined = parts.isEmpty() ? EMPTY : parts.get(0);
        for (int i = 1; i < parts.size() && joined != null; i++) {
            joined = joined.joined(parts.get(i));
        }
        if (joined != null) {
            return joined;
        }
        byte[] bytes = new byte[parts.stream().mapToInt(Payload::length).sum()];
        int at = 0;
        for (Payload part : parts) {
            part.copyTo(bytes, at);
            at += part.length;
        }
        return wrap(bytes);
    }

    public int length() {
        return length;
    }

    public boolean isPattern() {
        return bytes == null;
    }

    public long pattern() {
        return pattern;
    }

    /** Returns the position in the pattern at which this payload starts. */
    public long offset() {
        return offset;
    }

    public Payload slice(int from, int count) {
        Objects.checkFromIndexSize(from, count, length);
        return count == length ? this : new Payload(bytes, pattern, offset + from, count);
    }

    /** Joins this payload and {@code next} without copying. Returns null if they are not adjacent. */
    public @Nullable Payload joined(Payload next) {
        boolean continues = bytes == next.bytes && pattern == next.pattern && offset + length == next.offset;
        return continues && length + next.length >= 0
                ? new Payload(bytes, pattern, offset, length + next.length)
                : null;
    }

    public void copyTo(byte[] target, int at) {
        if (bytes != null) {
            System.arraycopy(bytes, (int) offset, target, at, length);
            return;
        }
        if (pattern == ZEROS) {
            Arrays.fill(target, at, at + length, (byte) 0);
            return;
        }
        for (int i = 0; i < length; i++) {
            target[at + i] = byteAt(i);
        }
    }

    public byte[] toArray() {
        byte[] copy = new byte[length];
        copyTo(copy, 0);
        return copy;
    }

    /** Returns the backing array if the payload covers all of it, or else a copy. The caller must not change it. */
    byte[] sharedArray() {
        return bytes != null && bytes.length == length ? bytes : toArray();
    }

    long foldInto(long digest) {
        long folded = Digest.fold(digest, length);
        if (bytes == null) {
            return Digest.fold(Digest.fold(folded, pattern), offset);
        }
        int at = (int) offset;
        int end = at + length;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            folded = Digest.fold(folded, (long) WORDS.get(bytes, at));
        }
        for (; at < end; at++) {
            folded = Digest.fold(folded, bytes[at]);
        }
        return folded;
    }

    private byte byteAt(int index) {
        long position = offset + index;
        if (bytes != null) {
            return bytes[(int) position];
        }
        return pattern == ZEROS
                ? 0
                : (byte) (Digest.fold(Digest.fold(Digest.EMPTY, pattern), position >>> 3) >>> (8 * (position & 7)));
    }

    /** Compares the bytes, whether they come from an array or a pattern. */
    @Override
    public boolean equals(@Nullable Object other) {
        if (!(other instanceof Payload that) || length != that.length) {
            return false;
        }
        if (bytes == that.bytes && pattern == that.pattern && offset == that.offset) {
            return true;
        }
        for (int i = 0; i < length; i++) {
            if (byteAt(i) != that.byteAt(i)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public int hashCode() {
        return length;
    }

    @Override
    public String toString() {
        return length + " bytes";
    }
}
