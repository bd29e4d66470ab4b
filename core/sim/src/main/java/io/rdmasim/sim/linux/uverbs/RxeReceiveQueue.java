package io.rdmasim.sim.linux.uverbs;

import io.rdmasim.api.Sge;
import io.rdmasim.sim.host.verbs.Pd;
import io.rdmasim.sim.host.verbs.ReceiveRing;
import io.rdmasim.sim.host.verbs.RecvWqe;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A ring of rxe_recv_wqe. The adapter reads an entry when a message needs it. */
final class RxeReceiveQueue implements ReceiveRing {
    private static final int SGE_COUNT_AT = 28;
    private static final int SGES_AT = 40;

    final RxeRing ring;

    private final Pd pd;
    private final int depth;
    private final int maxSge;

    RxeReceiveQueue(RxeRings rings, Pd pd, int depth, int maxSge) {
        this.pd = pd;
        this.depth = depth;
        this.maxSge = maxSge;
        ring = rings.create(depth, SGES_AT + maxSge * WorkRequests.SGE_BYTES, this::showRoom);
    }

    @Override
    public int size() {
        return ring.waiting();
    }

    /** Takes the oldest entry. One with too many buffers counts as having none, so the message fails. */
    @Override
    public @Nullable RecvWqe take() {
        if (ring.waiting() == 0) {
            return null;
        }
        ByteBuffer entry = ring.consume();
        showRoom();
        int count = entry.getInt(SGE_COUNT_AT);
        List<Sge> buffers =
                List.of(WorkRequests.getBuffers(entry.position(SGES_AT), count >= 0 && count <= maxSge ? count : 0));
        return new RecvWqe(
                entry.getLong(0),
                buffers,
                buffers.stream().mapToLong(Sge::length).sum(),
                pd);
    }

    @Override
    public void clear() {
        ring.discardWaiting();
        showRoom();
    }

    private void showRoom() {
        ring.allow(depth);
    }
}
