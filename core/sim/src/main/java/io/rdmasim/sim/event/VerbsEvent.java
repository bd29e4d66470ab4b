package io.rdmasim.sim.event;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.Errno;
import io.rdmasim.api.GidEntry;
import io.rdmasim.api.QpState;
import io.rdmasim.api.WcStatus;

/** What verbs objects report. */
public sealed interface VerbsEvent extends Event {

    /** A check that a packet or a work request can fail. Each says what the numbers of its {@link Violation} are. */
    enum Check {
        /** The queue pair has not reached RTR, or RTS for a response. */
        NOT_CONNECTED,
        /** The packet is of another transport than the queue pair. */
        TRANSPORT,
        /** The packet did not come by the queue pair's path. */
        PATH,
        /** The packet's P_Key, and the one at the queue pair's index. */
        PKEY,
        /** The datagram's Q_Key, and the queue pair's. */
        QKEY,
        /** The PSN of the first request that arrives, and the one that is expected. */
        FIRST_PSN,
        /** The access that a request needs, and the queue pair's access flags. */
        QP_ACCESS,
        /** The READs and atomics outstanding with this one, and max_dest_rd_atomic. */
        RESPONDER_RESOURCES,
        /** The address of an atomic. */
        ALIGNMENT,
        /** The packet does not continue the message in progress. */
        OPCODE_SEQUENCE,
        /** The bytes in a packet, and the path MTU. */
        PACKET_LENGTH,
        /** The bytes that a WRITE has carried, and those that it announced. */
        WRITE_LENGTH,
        /** The bytes in a READ's response, and those that are expected. */
        RESPONSE_LENGTH,
        /** The bytes of a message so far, and those of its receive. */
        RECEIVE_LENGTH,
        /** The most bytes that a message may have, in {@code allowed}. */
        MESSAGE_LENGTH,
        /** The bytes of a datagram, and the port's MTU. */
        DATAGRAM_LENGTH,
        /** No region or window has the key. */
        KEY_UNKNOWN,
        /** When the key was deregistered, in {@code given}. */
        KEY_DEREGISTERED,
        /** The key belongs to another protection domain. */
        KEY_DOMAIN,
        /** The access that a request needs, and that of the region. */
        KEY_ACCESS,
        /** The offset in the region at which the request ends, or begins if that is negative; and the region's length. */
        KEY_RANGE,
        /** The key is a window's, which is not bound so as to allow this. */
        WINDOW,
        /** The key cannot be invalidated. */
        INVALIDATE,
        /** The window cannot be bound as asked. */
        BIND,
        /** The address handle belongs to another protection domain. */
        ADDRESS_DOMAIN,
        /** The adapter can make no sense of the work request. */
        WORK_REQUEST,
        /** The depth of the completion queue, in {@code allowed}. */
        CQ_DEPTH
    }

    /** What is lacking for a call. Each says what the numbers of its {@link CallRefused} are. */
    enum Lack {
        /** The queue pairs that the adapter would have, and its max_qp. */
        QP,
        /** The bytes that the process would have pinned, and its RLIMIT_MEMLOCK. */
        LOCKED_MEMORY,
        /** The index of an entry of the GID table that is empty, in {@code given}. */
        GID,
        /** A path on RoCE has no destination GID, or one that is zero. */
        PEER_GID;

        /** The error with which the call fails. */
        public Errno errno() {
            return switch (this) {
                case QP, LOCKED_MEMORY -> Errno.ENOMEM;
                case GID -> Errno.ENODATA;
                case PEER_GID -> Errno.EINVAL;
            };
        }
    }

    /** How an owner ends a queue pair. */
    enum QpEnding {
        DESTROYED,
        RESET,
        MOVED_TO_ERR,
        /** Its verbs context is closed, as when the process exits or the adapter is removed. */
        CLOSED
    }

    @Kind(
            name = "qp.violation",
            first = {"qpn"},
            meaning = "A packet or a work request fails the check that `check` names. `given` is its value, and"
                    + " `allowed` is the limit or the expected value. While a queue pair keeps working, each"
                    + " check is recorded only once.")
    record Violation(
            long time,
            int node,
            Check check,
            @As(Unit.UNSIGNED) int key,
            long given,
            long allowed,
            Side side) implements VerbsEvent, SideEvent {}

    @Kind(
            name = "qp.ended",
            first = {"qpn"},
            meaning = "A working queue pair is destroyed, reset or moved to ERR by its owner, although rdma_cm"
                    + " has not ended its connection.")
    record QpEnded(long time, int node, QpEnding how, Side side) implements VerbsEvent, SideEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(
            name = "qp.posted_in_error",
            first = {"qpn"},
            meaning = "An app goes on posting sends to a queue pair in ERR, 100 ms or more after the first of"
                    + " them was flushed. The event is repeated each time that `posts` has doubled.")
    record PostedInError(long time, int node, long posts, Side side) implements VerbsEvent, SideEvent {}

    @Kind(
            name = "wc.error",
            first = {"qpn"},
            meaning = "A work request completes with an error. A flush has no such event, and is only counted.")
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

    @Kind(
            name = "verbs.refused",
            meaning = "A verbs call fails for lack of a queue pair, of locked memory, or of its own or its"
                    + " peer's GID. `lacks` says which. `given` is how much would be in use, and `allowed` is"
                    + " the limit. For its own GID, `given` is the index that is empty.")
    record CallRefused(long time, int node, Lack lacks, long given, long allowed) implements VerbsEvent, FailureEvent {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.visit(this);
        }
    }

    @Kind(
            name = "gid.moved",
            meaning =
                    "A GID that was deleted is added again at another index. `new_index` is -1 if the table has no room for it.")
    record GidMoved(long time, int node, int port, GidEntry.Type gidType, int oldIndex, int newIndex)
            implements VerbsEvent {}

    @Kind(name = "verbs.async", meaning = "A process gets an asynchronous event.")
    record Async(long time, int node, AsyncEvent.Type event, int qpn, int port) implements VerbsEvent {}

    @Kind(name = "qp.migration", meaning = "A queue pair migrates to its alternate path.")
    record Migration(long time, int node, int qpn, int port) implements VerbsEvent {}

    @Kind(name = "qp.state", recorded = Recorded.WHEN_TRACED, meaning = "A queue pair enters a state.")
    record QpStateChanged(long time, int node, int qpn, QpState state) implements VerbsEvent {}

    @Kind(name = "wc.done", recorded = Recorded.WHEN_TRACED, meaning = "A work request succeeds or is flushed.")
    record Completion(long time, int node, int qpn, WcStatus status, long wrId) implements VerbsEvent {}
}
