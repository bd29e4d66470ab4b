package io.rdmasim.sim.event;

/** The steps of ib_cm, the kernel's connection manager, from which a failure may follow here or at the peer. */
public sealed interface IbCmEvent extends Event {
    /** Why a REQ or a SIDR_REQ reached no consumer. */
    enum Refusal {
        NO_LISTENER,
        BACKLOG_FULL,
        /** A listening socket has no room, and rejects the request. */
        SOCKET_BACKLOG_FULL
    }

    @Kind(name = "cm.listen", meaning = "A consumer begins to listen for a service id.")
    record Listen(long time, int node, long service) implements IbCmEvent {}

    @Kind(name = "cm.unlisten", meaning = "A consumer stops listening.")
    record Unlisten(long time, int node, long service) implements IbCmEvent {}

    @Kind(
            name = "cm.refused",
            meaning = "A REQ or a SIDR_REQ reaches no consumer, because nobody listens or the listener's"
                    + " backlog is full.")
    record Refused(
            long time,
            int node,
            Refusal why,
            long service,
            @As(Unit.ADDRESS) long peer,
            @As(Unit.UNSIGNED) int remoteId)
            implements IbCmEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(name = "cm.rej", meaning = "A REJ is sent.")
    record RejSent(
            long time,
            int node,
            @As(Unit.UNSIGNED) int remoteId,
            int reason,
            @As(Unit.ADDRESS) long peer,
            @As(Unit.UNSIGNED) int localId)
            implements IbCmEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(name = "cm.rejected", meaning = "A REJ arrives while this side is not waiting for an answer to its REQ.")
    record Rejected(long time, int node, CmState state, Side side) implements IbCmEvent, SideEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(
            name = "cm.stale",
            meaning = "A new id of the peer, `new_id`, names the queue pair of this older connection. If it did"
                    + " so in a REP, `waiting_id` is the local id that got the REP. For a REQ that is 0.")
    record Stale(
            long time,
            int node,
            CmState state,
            @As(Unit.UNSIGNED) int newId,
            @As(Unit.UNSIGNED) int waitingId,
            Side side)
            implements IbCmEvent, SideEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(
            name = "cm.timeout",
            first = {"local_id", "remote_id"},
            meaning = "A message has gone unanswered through all its retries.")
    record Timeout(long time, int node, CmState state, Side side) implements IbCmEvent, SideEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(name = "cm.close", meaning = "This side ends a connection or an attempt, with a DREQ or a REJ.")
    record Close(long time, int node, CmState state, Side side) implements IbCmEvent, SideEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(name = "cm.state", recorded = Recorded.WHEN_TRACED, meaning = "An id enters a state.")
    record CmStateChanged(
            long time,
            int node,
            @As(Unit.UNSIGNED) int localId,
            @As(Unit.UNSIGNED) int remoteId,
            CmState state) implements IbCmEvent {}
}
