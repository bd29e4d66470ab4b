package io.rdmasim.sim.event;

import io.rdmasim.api.CmEvent;

/** What rdma_cm tells its consumers. */
public sealed interface RdmaCmEvent extends Event {

    @Kind(name = "rdma_cm.error", meaning = "An id fails in a way that no event of ib_cm shows.")
    record IdError(long time, int node, CmEvent.Type event, int status, Side side)
            implements RdmaCmEvent, SideEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(
            name = "rdma_cm.raised",
            recorded = Recorded.WHEN_TRACED,
            meaning = "The kernel queues an event for a process.")
    record Raised(long time, int node, @As(Unit.UNSIGNED) int localId, CmEvent.Type event, int status)
            implements RdmaCmEvent {}

    @Kind(name = "rdma_cm.event", recorded = Recorded.WHEN_TRACED, meaning = "A process reads an event.")
    record Read(long time, int node, @As(Unit.UNSIGNED) int localId, CmEvent.Type event, int status)
            implements RdmaCmEvent {}
}
