package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.Sge;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Posted receives, of one queue pair or shared. */
final class ReceiveQueue {

    private final int depth;
    private final int maxSge;

    /** Where the requests are instead, if the process posts them without a call. */
    private @Nullable ReceiveRing ring;

    private @Nullable RecvWqe oldest;
    private @Nullable RecvWqe newest;
    private int posted;

    ReceiveQueue(int depth, int maxSge) {
        this.depth = depth;
        this.maxSge = maxSge;
    }

    int depth() {
        return depth;
    }

    int maxSge() {
        return maxSge;
    }

    void use(ReceiveRing shared) {
        ring = shared;
    }

    int size() {
        return ring == null ? posted : ring.size();
    }

    /** Posts a receive. {@code inUse} counts the entries that have been taken but still occupy the queue. */
    void post(long wrId, Sge[] buffers, Pd pd, int inUse) {
        Misuse.require(ring == null, "receives are posted through the ring");
        List<Sge> list = List.of(buffers);
        long length = SendWqe.lengthOf(list, maxSge);
        if (posted + inUse >= depth) {
            throw new RdmaException(Errno.ENOMEM, "the receive queue is full");
        }
        RecvWqe wqe = new RecvWqe(wrId, list, length, pd);
        if (newest == null) {
            oldest = wqe;
        } else {
            newest.next = wqe;
        }
        newest = wqe;
        posted++;
    }

    @Nullable
    RecvWqe take() {
        if (ring != null) {
            return ring.take();
        }
        RecvWqe wqe = oldest;
        if (wqe != null) {
            oldest = wqe.next;
            wqe.next = null;
            newest = --posted == 0 ? null : newest;
        }
        return wqe;
    }

    void clear() {
        oldest = null;
        newest = null;
        posted = 0;
        if (ring != null) {
            ring.clear();
        }
    }
}
