package io.rdmasim.sim.linux;

import io.rdmasim.sim.host.verbs.ProcessMemory;
import io.rdmasim.sim.wire.Payload;

/**
 * A real process's memory as an adapter reaches it. Pages are not pinned, so a range that the program has unmapped reads
 * as zeros, and the user is told.
 */
public final class AdapterMemory implements ProcessMemory {
    private final LinuxProcess process;
    private final RealMemory real;

    /** Creates a view of the address space that the process has now. */
    public AdapterMemory(LinuxProcess process) {
        this.process = process;
        real = process.memory().real();
    }

    @Override
    public Payload load(long address, int length) {
        byte[] bytes = new byte[length];
        check(length == 0 || real.read(address, bytes) == length);
        return Payload.wrap(bytes);
    }

    @Override
    public void store(long address, Payload payload) {
        check(payload.length() == 0 || real.write(address, payload.toArray()) == payload.length());
        process.machine().memoryChanged();
    }

    @Override
    public boolean holds(long address, long length, long pattern) {
        int size = Math.toIntExact(length);
        return load(address, size).equals(Payload.pattern(pattern, 0, size));
    }

    private void check(boolean mapped) {
        if (!mapped && real.isOpen()) {
            process.unsupported("the adapter's use of registered memory that the program has unmapped");
        }
    }
}
