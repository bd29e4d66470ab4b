package io.rdmasim.sim.host.verbs;

import io.rdmasim.sim.wire.Payload;

/** One block of a simulated process's memory. */
final class Allocation implements ProcessMemory {
    private final long start;
    private final SparseMemory bytes = new SparseMemory();

    Allocation(long start) {
        this.start = start;
    }

    @Override
    public Payload load(long address, int length) {
        return bytes.read(address - start, length);
    }

    @Override
    public void store(long address, Payload payload) {
        bytes.write(address - start, payload);
    }

    /** Checks the whole allocation for the pattern, because a region always covers all of its allocation. */
    @Override
    public boolean holds(long address, long length, long pattern) {
        return bytes.holds(pattern, length);
    }
}
