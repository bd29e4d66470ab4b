package io.rdmasim.sim.linux;

import java.util.Optional;

/** The bytes of a real address space. Both copies stop at the first page that is not mapped, and return their count. */
public interface RealMemory {
    int read(long address, byte[] into);

    int write(long address, byte[] bytes);

    /** Whether a process still has this address space. Once none has, nothing is mapped. */
    boolean isOpen();

    /** Identifies the byte at an address of a shared mapping, in the same way for all processes. It is empty for a private one. */
    Optional<String> sharedIdentity(long address);
}
