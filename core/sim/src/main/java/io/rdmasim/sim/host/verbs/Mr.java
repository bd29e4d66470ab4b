package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.Sge;
import io.rdmasim.sim.wire.Payload;
import java.util.Objects;

/** A memory region: a range of its process's memory, at the process's address. One key serves as both lkey and rkey. */
public final class Mr extends Handle implements MemoryRegion {
    private static final int FILL_STEP = 1 << 30;

    final Pd pd;

    private final int key;
    private final long address;
    private final long length;
    private final int access;
    final ProcessMemory memory;

    Mr(Pd pd, ProcessMemory memory, long address, long length, int access) {
        super(pd.context, Resource.MR, pd);
        this.pd = pd;
        this.length = length;
        this.access = access;
        this.memory = memory;
        this.address = address;
        key = context.adapter.keys.add(this);
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public int lkey() {
        return key;
    }

    @Override
    public int rkey() {
        return key;
    }

    @Override
    public Sge sge(long offset, int size) {
        return new Sge(address + offset, size, key);
    }

    @Override
    public void write(long offset, byte[] bytes) {
        Objects.checkFromIndexSize(offset, bytes.length, length);
        store(address + offset, Payload.wrap(bytes.clone()));
    }

    @Override
    public byte[] read(long offset, int size) {
        Objects.checkFromIndexSize(offset, size, length);
        return load(address + offset, size).toArray();
    }

    @Override
    public void fill(long pattern) {
        for (long offset = 0; offset < length; offset += FILL_STEP) {
            store(address + offset, Payload.pattern(pattern, offset, (int) Math.min(FILL_STEP, length - offset)));
        }
    }

    @Override
    public boolean holds(long pattern) {
        return memory.holds(address, length, pattern);
    }

    @Override
    public void deregister() {
        free();
        context.unpin(PinnedMemory.pagesOf(address, length));
        context.adapter.keys.deregister(this, context.adapter.clock().now());
    }

    /** The adapter's read, by virtual address. */
    public Payload load(long at, int size) {
        return memory.load(at, size);
    }

    /** The adapter's write, by virtual address. */
    public void store(long at, Payload payload) {
        memory.store(at, payload);
    }

    long length() {
        return length;
    }

    int access() {
        return access;
    }

    boolean isRegistered() {
        return !isDestroyed() && !context.isClosed();
    }

    boolean grants(Pd domain, long at, long size, int needed) {
        return pd == domain && allows(needed) && covers(at, size);
    }

    boolean allows(int needed) {
        return (access & needed) == needed;
    }

    boolean covers(long at, long size) {
        return contains(address, length, at, size);
    }

    static boolean contains(long start, long length, long at, long size) {
        return size >= 0 && size <= length && Long.compareUnsigned(at - start, length - size) <= 0;
    }
}
