package io.rdmasim.sim.linux;

import static io.rdmasim.sim.linux.Errnos.EFAULT;
import static io.rdmasim.sim.linux.Errnos.EINVAL;
import static io.rdmasim.sim.linux.Errnos.ENAMETOOLONG;
import static io.rdmasim.sim.linux.Errnos.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A real process's address space. A system call that is given a bad address fails with EFAULT. */
public final class UserMemory {
    public static final int PAGE_BYTES = 4096;

    /** The most bytes that a path may have, with its terminating zero. */
    public static final int PATH_MAX = 4096;

    /** The most that one call may copy at once, which bounds what a program can make the simulator allocate. */
    private static final int MAX_COPY = 16 << 20;

    private final RealMemory real;

    public UserMemory(RealMemory real) {
        this.real = real;
    }

    /** Makes a zeroed struct in the machine's byte order. */
    public static ByteBuffer newStruct(int length) {
        return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    }

    public RealMemory real() {
        return real;
    }

    public byte[] read(long address, int length) {
        require(length >= 0 && length <= MAX_COPY, EINVAL);
        byte[] bytes = new byte[length];
        require(length == 0 || real.read(address, bytes) == length, EFAULT);
        return bytes;
    }

    /** Reads a struct, in the machine's byte order. */
    public ByteBuffer struct(long address, int length) {
        return ByteBuffer.wrap(read(address, length)).order(ByteOrder.LITTLE_ENDIAN);
    }

    public int readInt(long address) {
        return struct(address, Integer.BYTES).getInt();
    }

    public long readLong(long address) {
        return struct(address, Long.BYTES).getLong();
    }

    /** Reads a C string of less than {@code limit} bytes, and fails with {@code errno} if it is longer. */
    public String readString(long address, int limit, int errno) {
        for (int size = Math.min(limit, 256); ; size = Math.min(limit, size * 16)) {
            byte[] bytes = new byte[size];
            int found = real.read(address, bytes);
            for (int i = 0; i < found; i++) {
                if (bytes[i] == 0) {
                    return new String(bytes, 0, i, UTF_8);
                }
            }
            require(found == size, EFAULT);
            require(size < limit, errno);
        }
    }

    public String readPath(long address) {
        return readString(address, PATH_MAX, ENAMETOOLONG);
    }

    public void write(long address, byte[] bytes) {
        require(bytes.length == 0 || real.write(address, bytes) == bytes.length, EFAULT);
    }

    /** Writes a whole struct, whatever its position. */
    @SuppressWarnings("ByteBufferBackingArray") // A struct is the whole of its array.
    public void write(long address, ByteBuffer struct) {
        write(address, struct.array());
    }

    public void writeInt(long address, int value) {
        write(address, newStruct(Integer.BYTES).putInt(value));
    }

    public void writeLong(long address, long value) {
        write(address, newStruct(Long.BYTES).putLong(value));
    }
}
