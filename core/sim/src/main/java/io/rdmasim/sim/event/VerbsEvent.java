package io.rdmasim.sim.event;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.QpState;
import io.rdmasim.api.WcStatus;

/** What verbs objects report. */
public sealed interface VerbsEvent extends Event {

    @Kind(
            name = "wc.error",
            first = {"qpn"},
            meaning = "A work request fails. Flushes are only counted.")
    record CompletionError(long time, int node, WcStatus status, long wrId, Side side)
            implements VerbsEvent, SideEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(name = "cq.overrun", meaning = "A completion is lost, because its queue is full.")
    record CqOverrun(long time, int node, int qpn) implements VerbsEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(
            name = "neighbour.timeout",
            first = {"qpn"},
            meaning =
                    "Setting a path or making an address handle fails on RoCE, because the peer does not answer the look-up of its MAC.")
    record NeighbourTimeout(long time, int node, Side side) implements VerbsEvent, SideEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(name = "verbs.async", meaning = "A process gets an asynchronous event.")
    record Async(long time, int node, AsyncEvent.Type event, int qpn, int port) implements VerbsEvent {}

    @Kind(name = "qp.migration", meaning = "A queue pair migrates to its alternate path.")
    record Migration(long time, int node, int qpn, int port) implements VerbsEvent {}

    @Kind(name = "qp.state", recorded = Recorded.WHEN_TRACED, meaning = "A queue pair enters a state.")
    record QpStateChanged(long time, int node, int qpn, QpState state) implements VerbsEvent {}

    @Kind(name = "wc.done", recorded = Recorded.WHEN_TRACED, meaning = "A work request succeeds or is flushed.")
    record Completion(long time, int node, int qpn, WcStatus status, long wrId) implements VerbsEvent {}
}
