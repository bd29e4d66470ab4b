package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.Sge;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Posted receives, of one queue pair or shared. */
final class ReceiveQueue {
    private final ArrayDeque<RecvWqe> posted = new ArrayDeque<>(1);
    private final int depth;
    private final int maxSge;

    /** Where the requests are instead, if the process posts them without a call. */
    private @Nullable ReceiveRing ring;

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
        return ring == null ? posted.size() : ring.size();
    }

    /** Posts a receive. {@code inUse} counts the entries that have been taken but still occupy the queue. */
    void post(long wrId, Sge[] buffers, Pd pd, int inUse) {
        Misuse.require(ring == null, "receives are posted through the ring");
        List<Sge> list = List.of(buffers);
        long length = SendWqe.lengthOf(list, maxSge);
        if (posted.size() + inUse >= depth) {
            throw new RdmaException(Errno.ENOMEM, "the receive queue is full");
        }
        posted.add(new RecvWqe(wrId, list, length, pd));
    }

    @Nullable
    RecvWqe take() {
        return ring == null ? posted.poll() : ring.take();
    }

    void clear() {
        posted.clear();
        if (ring != null) {
            ring.clear();
        }
    }
}
