package io.rdmasim.sim.host.verbs;

import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.observe.Recorder;
import java.util.function.LongSupplier;

/**
 * The memory that one process has pinned, on all adapters together. As in ib_umem_get, each region counts in whole pages,
 * even if another region has the same ones.
 */
public final class PinnedMemory {

    static final long PAGE = 4096;

    private final LongSupplier limit;
    private long pages;

    /** {@code limit} gives the process's RLIMIT_MEMLOCK in bytes, as an unsigned number. */
    public PinnedMemory(LongSupplier limit) {
        this.limit = limit;
    }

    static long pagesOf(long address, long length) {
        return ((address & (PAGE - 1)) + length - 1) / PAGE + 1;
    }

    void requireRoom(long more, Recorder recorder) {
        long allowed = limit.getAsLong();
        if (pages + more > Long.divideUnsigned(allowed, PAGE)) {
            throw Refusals.of(recorder, VerbsEvent.Lack.LOCKED_MEMORY, (pages + more) * PAGE, allowed);
        }
    }

    void add(long change) {
        pages += change;
    }
}
