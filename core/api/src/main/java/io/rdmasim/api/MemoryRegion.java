package io.rdmasim.api;

/** ibv_mr, with the memory behind it. Untouched and pattern-filled ranges take no space. */
public interface MemoryRegion {
    /** Where the region begins in the process's memory. A peer needs this for READs and WRITEs. */
    long address();

    /** The key for the region's use in local work requests. */
    int lkey();

    /** The key that a peer needs for READs, WRITEs and atomics. */
    int rkey();

    /** A range of the region, as a buffer for a work request. Its bounds are checked only when the adapter uses it. */
    Sge sge(long offset, int length);

    /**
     * Stores bytes as the process would.
     *
     * @throws IndexOutOfBoundsException if they do not lie within the region
     */
    void write(long offset, byte[] bytes);

    /**
     * Loads bytes as the process would.
     *
     * @throws IndexOutOfBoundsException if they do not lie within the region
     */
    byte[] read(long offset, int length);

    /** Fills the region with the endless byte sequence named by {@code pattern}. */
    void fill(long pattern);

    /** Whether the whole region holds what {@link #fill} would put there. */
    boolean holds(long pattern);

    /**
     * ibv_dereg_mr. Its keys stop working, and the process can still read and write the memory.
     *
     * @throws RdmaException EBUSY while a window is bound to it; EINVAL if it was deregistered already
     */
    void deregister();
}
