package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Sge;
import io.rdmasim.sim.wire.Payload;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A posted receive. Its keys are checked in the domain of the queue that it was posted to. */
public final class RecvWqe {
    private final long wrId;
    private final List<Sge> buffers;
    private final long length;
    private final Pd pd;

    @Nullable
    RecvWqe next;

    public RecvWqe(long wrId, List<Sge> buffers, long length, Pd pd) {
        this.wrId = wrId;
        this.buffers = buffers;
        this.length = length;
        this.pd = pd;
    }

    public long wrId() {
        return wrId;
    }

    public List<Sge> buffers() {
        return buffers;
    }

    public long length() {
        return length;
    }

    public Pd pd() {
        return pd;
    }

    public boolean scatter(int offset, Payload payload) {
        return pd.scatter(buffers, offset, payload);
    }
}
