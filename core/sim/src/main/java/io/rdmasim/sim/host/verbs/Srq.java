package io.rdmasim.sim.host.verbs;

import static io.rdmasim.sim.host.verbs.Misuse.checked;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.Sge;
import io.rdmasim.api.SharedReceiveQueue;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.observe.Recorder;
import org.jspecify.annotations.Nullable;

/** A shared receive queue. */
public final class Srq extends Handle implements SharedReceiveQueue {
    private final Pd pd;
    private final ReceiveQueue queue;
    private final int number;
    private int limit;
    private int mostPosted;
    private boolean lostSinceEmpty;

    Srq(Pd pd, ReceiveQueue queue) {
        super(pd.context, Resource.SRQ, pd);
        this.pd = pd;
        this.queue = queue;
        number = context.adapter.newSrqNumber();
    }

    @Override
    public void postRecv(long wrId, Sge... buffers) {
        requireAlive();
        queue.post(wrId, buffers, pd, 0);
    }

    @Override
    public void setLimit(int newLimit) {
        requireAlive();
        limit = checked("the limit", newLimit, 0, queue.depth());
    }

    @Override
    public int limit() {
        return limit;
    }

    @Override
    public void destroy() {
        free();
    }

    public int depth() {
        return queue.depth();
    }

    public int maxSge() {
        return queue.maxSge();
    }

    public void receiveFrom(ReceiveRing ring) {
        queue.use(ring);
    }

    public int number() {
        return number;
    }

    void lost(int qpNumber, long count) {
        lostSinceEmpty = true;
        Recorder recorder = context.adapter.recorder();
        recorder.emit(new EvidenceEvent.ReceivesLost(recorder.now(), recorder.node(), number, qpNumber, count));
    }

    @Nullable
    RecvWqe take() {
        mostPosted = Math.max(mostPosted, queue.size());
        RecvWqe wqe = queue.take();
        if (wqe == null && lostSinceEmpty) {
            lostSinceEmpty = false;
            Recorder recorder = context.adapter.recorder();
            recorder.emit(new EvidenceEvent.SrqEmpty(recorder.now(), recorder.node(), number, mostPosted));
        }
        if (wqe != null && queue.size() < limit) {
            limit = 0;
            context.raise(new AsyncEvent(AsyncEvent.Type.SRQ_LIMIT_REACHED, null, null, this, 0), this);
        }
        return wqe;
    }
}
