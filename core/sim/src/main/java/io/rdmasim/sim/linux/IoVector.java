package io.rdmasim.sim.linux;

import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.require;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The buffers of a read or a write, taken as one range of bytes. */
public final class IoVector {
    private static final int MAX_BUFFERS = 1024;
    private static final int IOVEC_BYTES = 16;

    private record Buffer(long address, int length) {}

    private interface Copy {
        void apply(long address, int from, int to);
    }

    private final UserMemory memory;
    private final List<Buffer> buffers = new ArrayList<>(1);
    private int length;

    private IoVector(UserMemory memory) {
        this.memory = memory;
    }

    public static IoVector of(UserMemory memory, long address, long length) {
        IoVector vector = new IoVector(memory);
        vector.add(address, length);
        return vector;
    }

    /** Reads an array of {@code struct iovec}. */
    public static IoVector ofArray(UserMemory memory, long array, long count) {
        require(count >= 0 && count <= MAX_BUFFERS, EINVAL);
        IoVector vector = new IoVector(memory);
        ByteBuffer entries = memory.struct(array, (int) count * IOVEC_BYTES);
        while (entries.hasRemaining()) {
            vector.add(entries.getLong(), entries.getLong());
        }
        return vector;
    }

    /** Returns the same ranges in another process. */
    public IoVector in(UserMemory other) {
        IoVector vector = new IoVector(other);
        buffers.forEach(buffer -> vector.add(buffer.address, buffer.length));
        return vector;
    }

    /** The total length. As in Linux it is cut to below 2 GiB, so never allocate this much unchecked. */
    public int length() {
        return length;
    }

    /** Copies {@code count} bytes out of the program, from {@code offset} on. */
    public byte[] gather(int offset, int count) {
        byte[] bytes = new byte[count];
        walk(
                offset,
                count,
                (address, from, to) -> System.arraycopy(memory.read(address, to - from), 0, bytes, from, to - from));
        return bytes;
    }

    /** Copies as many of the bytes as fit into the program, from {@code offset} on, and returns how many that is. */
    public int scatter(int offset, byte[] bytes) {
        int count = Math.min(bytes.length, length - offset);
        walk(offset, count, (address, from, to) -> memory.write(address, Arrays.copyOfRange(bytes, from, to)));
        return count;
    }

    private void add(long address, long size) {
        require(size >= 0, EINVAL);
        int taken = (int) Math.min(size, Integer.MAX_VALUE - length);
        buffers.add(new Buffer(address, taken));
        length += taken;
    }

    private void walk(int offset, int count, Copy copy) {
        int skip = offset;
        int done = 0;
        for (Buffer buffer : buffers) {
            int part = Math.min(buffer.length - skip, count - done);
            if (part > 0) {
                copy.apply(buffer.address + skip, done, done + part);
                done += part;
            }
            skip = Math.max(0, skip - buffer.length);
        }
    }
}
