package io.rdmasim.api;

/** ibv_mr, with the memory behind it. Untouched and pattern-filled ranges take no space. */
public interface MemoryRegion {
    long address();

    int lkey();

    int rkey();

    Sge sge(long offset, int length);

    void write(long offset, byte[] bytes);

    byte[] read(long offset, int length);

    /** Fills the region with the endless byte sequence named by {@code pattern}. */
    void fill(long pattern);

    /** Whether the whole region holds what {@link #fill} would put there. */
    boolean holds(long pattern);

    /** EBUSY while a window is bound to it. */
    void deregister();
}
