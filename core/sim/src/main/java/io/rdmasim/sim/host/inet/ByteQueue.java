package io.rdmasim.sim.host.inet;

/** A socket's buffer: a queue of bytes in a ring that grows as needed, and that is given up when it empties. */
public final class ByteQueue {
    private static final byte[] NONE = {};

    private final SocketMemory memory;
    private byte[] ring = NONE;
    private int head;
    private int size;

    public ByteQueue(SocketMemory memory) {
        this.memory = memory;
    }

    public int size() {
        return size;
    }

    /** Appends the bytes, unless the machine has no memory left for them. Returns whether it did. */
    public boolean offer(byte[] bytes) {
        int needed = size + bytes.length;
        if (needed > ring.length && !grow(Math.max(needed, 2 * size))) {
            return false;
        }
        if (bytes.length > 0) {
            int tail = (head + size) % ring.length;
            int first = Math.min(bytes.length, ring.length - tail);
            System.arraycopy(bytes, 0, ring, tail, first);
            System.arraycopy(bytes, first, ring, 0, bytes.length - first);
            size = needed;
        }
        return true;
    }

    /** Returns up to {@code limit} of the first bytes, and leaves them queued. */
    public byte[] peek(int limit) {
        byte[] bytes = new byte[Math.min(limit, size)];
        copyTo(bytes, bytes.length);
        return bytes;
    }

    /** Removes the first {@code count} bytes. */
    public void skip(int count) {
        size -= count;
        if (size == 0) {
            memory.release(ring.length);
            ring = NONE;
            head = 0;
        } else {
            head = (head + count) % ring.length;
        }
    }

    public void clear() {
        skip(size);
    }

    private boolean grow(int capacity) {
        if (!memory.reserve(capacity - ring.length)) {
            return false;
        }
        byte[] larger = new byte[capacity];
        copyTo(larger, size);
        ring = larger;
        head = 0;
        return true;
    }

    private void copyTo(byte[] target, int count) {
        int first = Math.min(count, ring.length - head);
        System.arraycopy(ring, head, target, 0, first);
        System.arraycopy(ring, 0, target, first, count - first);
    }
}
