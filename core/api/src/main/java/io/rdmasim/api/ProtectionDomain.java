package io.rdmasim.api;

/** ibv_pd. */
public interface ProtectionDomain {
    /** Allocates zeroed memory and registers it. {@code access} holds {@link Access} flags. */
    MemoryRegion regMr(long length, int access);

    /**
     * Registers the bytes of another region of this process, at the same address and with a key of its own. This is how one
     * buffer serves several adapters. The other region may have been deregistered.
     *
     * @throws RdmaException EFAULT if the region is another process's; EINVAL as for new memory
     */
    MemoryRegion regMr(MemoryRegion sameBytes, int access);

    MemoryWindow allocMw(MemoryWindow.Type type);

    AddressHandle createAh(AhAttributes attributes);

    SharedReceiveQueue createSrq(int depth, int maxSge);

    QueuePair createQp(QpInit init);

    /** EBUSY while anything that was made in it is left. */
    void deallocate();
}
