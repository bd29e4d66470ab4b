package io.rdmasim.api;

/** ibv_pd. */
public interface ProtectionDomain {
    /** Allocates zeroed memory and registers it. {@code access} holds {@link Access} flags. */
    MemoryRegion regMr(long length, int access);

    MemoryWindow allocMw(MemoryWindow.Type type);

    AddressHandle createAh(AhAttributes attributes);

    SharedReceiveQueue createSrq(int depth, int maxSge);

    QueuePair createQp(QpInit init);

    /** EBUSY while anything that was made in it is left. */
    void deallocate();
}
