package io.rdmasim.sim.event;

import io.rdmasim.api.CmEvent;
import java.util.stream.Stream;

/** What rdma_cm tells its consumers. */
public sealed interface RdmaCmEvent extends Event {

    /** What an active id waits for. */
    enum Stage {
        /** Its turn on the host's one address queue. */
        ADDRESS_QUEUE,
        ADDRESS,
        /** Its owner, who has an event to read or a call to make. */
        OWNER,
        ROUTE,
        REPLY,
        /** The peer's first message on the established connection. */
        DATA
    }

    /** How long an id has been in each {@link Stage}. */
    record Spent(
            @As(Unit.TIME) long inAddressQueue,
            @As(Unit.TIME) long forAddress,
            @As(Unit.TIME) long forOwner,
            @As(Unit.TIME) long forRoute,
            @As(Unit.TIME) long forReply,
            @As(Unit.TIME) long forData) {
        public long in(Stage stage) {
            return switch (stage) {
                case ADDRESS_QUEUE -> inAddressQueue;
                case ADDRESS -> forAddress;
                case OWNER -> forOwner;
                case ROUTE -> forRoute;
                case REPLY -> forReply;
                case DATA -> forData;
            };
        }

        public long total() {
            return Stream.of(Stage.values()).mapToLong(this::in).sum();
        }
    }

    @Kind(name = "rdma_cm.error", meaning = "An id of rdma_cm fails in a way that no `cm.*` event shows.")
    record IdError(long time, int node, CmEvent.Type event, int status, Side side)
            implements RdmaCmEvent, SideEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(
            name = "rdma_cm.timed_out",
            meaning = "An app stops waiting for an attempt to connect, which has been in `stage` since"
                    + " `stage_since_ns`. The other times say how long it spent in each stage.")
    record TimedOut(
            long time, int node, Stage stage, @As(Unit.TIME) long stageSince, Spent spent, Side side)
            implements RdmaCmEvent, SideEvent {}

    @Kind(
            name = "rdma_cm.slow",
            meaning = "A connection has taken 100 ms or more to come up. The other times say how long it spent"
                    + " in each stage.")
    record Slow(long time, int node, Spent spent, Side side) implements RdmaCmEvent, SideEvent {}

    @Kind(
            name = "rdma_cm.unheeded",
            meaning = "The peer disconnects before this side's process has seen the peer's last packet. The"
                    + " process has been busy since `busy_since_ns`, and has read `requests` connect requests in"
                    + " that time.")
    record Unheeded(long time, int node, @As(Unit.TIME) long busySince, int requests, Side side)
            implements RdmaCmEvent, SideEvent {}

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
