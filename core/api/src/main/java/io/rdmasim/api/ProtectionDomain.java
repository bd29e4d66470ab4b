package io.rdmasim.api;

/** ibv_pd. */
public interface ProtectionDomain {
    /** Allocates zeroed memory and registers it. {@code access} is a sum of {@link Access} flags. */
    MemoryRegion regMr(long length, int access);

    QueuePair createQp(QpInit init);
}
