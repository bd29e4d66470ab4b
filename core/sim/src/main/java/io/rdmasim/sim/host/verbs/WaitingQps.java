package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.event.WaitEvent;
import io.rdmasim.sim.observe.Recorder;
import java.util.Map;

/** Records what an adapter's queue pairs wait for when the run ends. */
public final class WaitingQps {
    /**
     * The app that a verbs context belongs to.
     *
     * @param expectsMore whether it may be waiting for a message. Posted receives alone do not show that, since an idle
     *     server has them too.
     */
    public record Owner(int app, boolean expectsMore) {
        private static final Owner KERNEL = new Owner(-1, false);
    }

    private WaitingQps() {}

    public static void record(Adapter adapter, Map<VerbsContext, Owner> owners) {
        adapter.inOrder().forEach(qp -> {
            Transport transport = qp.transport();
            if (transport != null) {
                transport.runEnds();
                record(qp, transport, owners.getOrDefault(qp.context, Owner.KERNEL));
            }
        });
    }

    private static void record(Qp qp, Transport transport, Owner owner) {
        long now = qp.adapter().clock().now();
        WorkQueues queues = qp.queues();
        SendWqe oldest = queues.oldestSend();
        long quietSince = Math.max(qp.side().heard(), queues.lastPostedAt());
        if (oldest != null) {
            if (queues.stalledFor(now) > 0 || (owner.expectsMore && qp.state() == QpState.RTS)) {
                emit(qp, owner, transport.awaited(oldest), queues.sendsOutstanding(), queues.progressAt());
            }
        } else if (owner.expectsMore
                && qp.state() != QpState.ERR
                && (queues.usesSrq() || queues.receivesPosted() > 0)
                && now - quietSince >= WorkQueues.STALL) {
            emit(qp, owner, WaitEvent.Awaited.MESSAGE, queues.receivesPosted(), quietSince);
        }
    }

    private static void emit(Qp qp, Owner owner, WaitEvent.Awaited awaited, int requests, long since) {
        Recorder recorder = qp.adapter().recorder();
        recorder.emit(new WaitEvent.QueuePair(
                recorder.now(),
                recorder.node(),
                owner.app,
                qp.portNumber(),
                qp.type() == QpType.RC,
                awaited,
                requests,
                since,
                qp.side()));
    }
}
