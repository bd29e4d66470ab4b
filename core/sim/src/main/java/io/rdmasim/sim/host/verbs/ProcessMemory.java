package io.rdmasim.sim.host.verbs;

import io.rdmasim.sim.wire.Payload;

/**
 * Memory of a process, by the process's own addresses. An adapter reaches memory only through this, so a region need not
 * know whether the bytes are simulated or are those of a real process. Several regions may cover the same bytes.
 */
public interface ProcessMemory {
    Payload load(long address, int length);

    void store(long address, Payload payload);

    /** Whether a range holds a pattern, counted from the range's start. */
    boolean holds(long address, long length, long pattern);
}
