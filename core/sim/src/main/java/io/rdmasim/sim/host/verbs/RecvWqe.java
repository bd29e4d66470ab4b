package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Access;
import io.rdmasim.api.Sge;
import io.rdmasim.sim.wire.Payload;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A posted receive. Its keys are checked in the domain of the queue that it was posted to. */
public final class RecvWqe {
    private final long wrId;
    private final long length;
    private final Pd pd;

    // A receive may stay posted for a whole run. It usually has one buffer, which is then kept here and not in a list.
    private final @Nullable List<Sge> buffers;
    private final long address;
    private final int lkey;

    @Nullable
    RecvWqe next;

    public RecvWqe(long wrId, List<Sge> buffers, long length, Pd pd) {
        this.wrId = wrId;
        boolean single = buffers.size() == 1;
        this.buffers = single ? null : buffers;
        address = single ? buffers.get(0).address() : 0;
        lkey = single ? buffers.get(0).lkey() : 0;
        this.length = length;
        this.pd = pd;
    }

    public long wrId() {
        return wrId;
    }

    public List<Sge> buffers() {
        return buffers != null ? buffers : List.of(new Sge(address, (int) length, lkey));
    }

    public long length() {
        return length;
    }

    public Pd pd() {
        return pd;
    }

    /** Writes part of a message that has come to {@code qp}. False if a key does not allow it. */
    public boolean scatter(Qp qp, int offset, Payload payload) {
        if (buffers != null || payload.length() == 0) {
            return Dma.scatter(qp, pd, buffers(), offset, payload);
        }
        Mr region = qp.region(pd, lkey, address, length, Access.LOCAL_WRITE);
        if (region != null) {
            region.store(address + offset, payload);
        }
        return region != null;
    }
}
