package io.rdmasim.api;

/** ibv_pd. */
public interface ProtectionDomain {
    /**
     * Allocates zeroed memory and registers it, as ibv_reg_mr does. {@code access} holds {@link Access} flags.
     *
     * @throws RdmaException EINVAL for a length that is not positive, for unknown flags, or for remote writes or
     *     atomics without local write access; ENOMEM at the device's limit, or at the machine's {@code memlock}; EIO if the adapter was removed
     */
    MemoryRegion regMr(long length, int access);

    /**
     * Registers the bytes of another region of this process, at the same address and with a key of its own. This is how one
     * buffer serves several adapters. The other region may have been deregistered.
     *
     * @throws RdmaException EFAULT if the region is another process's; EINVAL and ENOMEM as for new memory
     */
    MemoryRegion regMr(MemoryRegion sameBytes, int access);

    /**
     * ibv_alloc_mw. The window starts unbound.
     *
     * @throws RdmaException ENOMEM at the device's limit; EIO if the adapter was removed
     */
    MemoryWindow allocMw(MemoryWindow.Type type);

    /**
     * ibv_create_ah.
     *
     * @throws RdmaException EINVAL if the port, the GID index or another field is out of range, or if a path on RoCE
     *     has no GID; ENODATA if the entry at the GID index has been deleted; ENOMEM at the device's limit; EIO if the adapter was removed
     */
    AddressHandle createAh(AhAttributes attributes);

    /**
     * ibv_create_srq: a queue for {@code depth} receives of up to {@code maxSge} buffers each.
     *
     * @throws RdmaException EINVAL if either is beyond the device's limit; ENOMEM at its limit of queues; EIO if the
     *     adapter was removed
     */
    SharedReceiveQueue createSrq(int depth, int maxSge);

    /**
     * ibv_create_qp. The queue pair starts in RESET.
     *
     * @throws RdmaException EINVAL if a capacity is beyond the device's limit, or if a queue is of another device or
     *     was destroyed; ENOMEM at the limit of queue pairs; EIO if the adapter was removed
     */
    QueuePair createQp(QpInit init);

    /**
     * ibv_dealloc_pd.
     *
     * @throws RdmaException EBUSY while anything that was made in it is left; EINVAL if it was deallocated already
     */
    void deallocate();
}
