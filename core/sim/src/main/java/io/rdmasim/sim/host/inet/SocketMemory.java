package io.rdmasim.sim.host.inet;

/** Counts the memory in all socket buffers of a machine against one limit, as Linux's tcp_mem does. */
public final class SocketMemory {
    public static final int LIMIT = 64 << 20;

    /** What a datagram costs beside its bytes, and what a connection costs until it is accepted. */
    public static final int OVERHEAD = 768;

    private int used;

    /** Takes this many bytes if they are left, and returns whether they were. */
    public boolean reserve(int bytes) {
        if (bytes > LIMIT - used) {
            return false;
        }
        used += bytes;
        return true;
    }

    public void release(int bytes) {
        used -= bytes;
    }
}
