package io.rdmasim.sim.host.verbs;

import io.rdmasim.sim.wire.Payload;
import java.util.Arrays;

/** A block of a simulated process's memory that is so small that its bytes take less room than a list of extents. */
final class DenseMemory implements ProcessMemory {
    static final int MOST_BYTES = 128;

    private final long start;
    private final byte[] bytes;

    DenseMemory(long start, int length) {
        this.start = start;
        bytes = new byte[length];
    }

    @Override
    public Payload load(long address, int length) {
        int from = (int) (address - start);
        return Payload.wrap(Arrays.copyOfRange(bytes, from, from + length));
    }

    @Override
    public void store(long address, Payload payload) {
        payload.copyTo(bytes, (int) (address - start));
    }

    @Override
    public boolean holds(long address, long length, long pattern) {
        return load(address, (int) length).equals(Payload.pattern(pattern, 0, (int) length));
    }
}
