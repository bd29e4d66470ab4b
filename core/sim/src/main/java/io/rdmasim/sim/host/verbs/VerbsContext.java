package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Device;
import io.rdmasim.api.Errno;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.host.os.AppThread;

/** One process's handle on the adapter. */
public final class VerbsContext implements Device {
    private static final long PAGE = 4096;

    private final Adapter adapter;
    private final AppThread thread;
    private long nextAddress = 0x7f00_0000_0000L;

    public VerbsContext(Adapter adapter, AppThread thread) {
        this.adapter = adapter;
        this.thread = thread;
    }

    @Override
    public ProtectionDomain allocPd() {
        return new Pd(this);
    }

    @Override
    public CompletionQueue createCq(int depth, Runnable onEvent) {
        if (depth < 1 || depth > MAX_CQ_DEPTH) {
            throw new RdmaException(Errno.EINVAL, "a completion queue holds 1 to " + MAX_CQ_DEPTH + " entries");
        }
        return new Cq(depth, thread, onEvent);
    }

    @Override
    public int defaultPort() {
        return adapter.defaultPort().number();
    }

    @Override
    public int lid(int port) {
        if (!adapter.hasPort(port)) {
            throw new RdmaException(Errno.EINVAL, "the adapter has no port " + port);
        }
        return adapter.transmitter(port).port().lid();
    }

    /** Releases all that the process held. */
    public void close() {
        adapter.release(this);
    }

    Adapter adapter() {
        return adapter;
    }

    AppThread thread() {
        return thread;
    }

    /** Addresses are never reused, so a stale one cannot hit a newer region by chance. */
    long allocate(long length) {
        long address = nextAddress;
        nextAddress += (length / PAGE + 1) * PAGE;
        return address;
    }
}
