package io.rdmasim.sim.host.cm;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.CmRej;

/** What ib_cm records in every run: each step from which a failure may follow, here or at the peer. */
@SuppressWarnings("EnumOrdinal") // Indexes into the events' labels.
final class CmEvents {
    /** Why a REQ or a SIDR_REQ reached no consumer. */
    enum Refusal {
        NO_LISTENER,
        BACKLOG_FULL
    }

    private static final Field LOCAL = Field.number("local_id");
    private static final Field REMOTE = Field.number("remote_id");
    private static final Field STATE = Field.choice("state", CmState.values());
    private static final Field SERVICE = Field.number("service");
    private static final Field PEER = Field.address("peer");

    private static final EventType LISTEN = EventType.notable("cm.listen", SERVICE);
    private static final EventType UNLISTEN = EventType.notable("cm.unlisten", SERVICE);
    private static final EventType REJECT =
            EventType.notable("cm.rej", Field.number("to_lid"), REMOTE, Field.number("reason"), PEER, LOCAL);
    private static final EventType REFUSED =
            EventType.notable("cm.refused", Field.choice("why", Refusal.values()), SERVICE, PEER, REMOTE);
    private static final EventType TIMEOUT = EventType.ofSide("cm.timeout", LOCAL, REMOTE, STATE);
    private static final EventType CLOSE = EventType.ofSide("cm.close", STATE);
    private static final EventType REJECTED = EventType.ofSide("cm.rejected", STATE);
    private static final EventType STALE =
            EventType.ofSide("cm.stale", STATE, Field.number("new_id"), Field.number("waiting_id"));

    private final Recorder recorder;
    private final Topology topology;

    CmEvents(Recorder recorder, Topology topology) {
        this.topology = topology;
        this.recorder = recorder;
    }

    void listening(long serviceId, boolean begins) {
        recorder.emit(begins ? LISTEN : UNLISTEN, serviceId);
    }

    void sent(CmRej reject, Path to) {
        recorder.emitAll(
                REJECT,
                to.lid(),
                unsigned(reject.receiverId()),
                reject.reason(),
                to.inEvents(topology),
                unsigned(reject.senderId()));
    }

    void refused(Refusal why, long serviceId, Path from, int remoteId) {
        recorder.emitAll(REFUSED, why.ordinal(), serviceId, from.inEvents(topology), unsigned(remoteId));
    }

    void timedOut(CmConnection id) {
        recorder.emit(
                TIMEOUT,
                id.side(),
                unsigned(id.localId()),
                unsigned(id.remoteId()),
                id.state().ordinal());
    }

    /** This side is the one that ends it, with a DREQ or a REJ. */
    void closing(CmConnection id) {
        recorder.emit(CLOSE, id.side(), id.state().ordinal());
    }

    /** A REJ has come that is no answer to this side's REQ. */
    void rejected(CmConnection id) {
        recorder.emit(REJECTED, id.side(), id.state().ordinal());
    }

    /** {@code waitingId} is the local id whose REP has named the queue pair, or 0 if a REQ has. */
    void stale(CmConnection old, int newRemoteId, int waitingId) {
        recorder.emit(STALE, old.side(), old.state().ordinal(), unsigned(newRemoteId), unsigned(waitingId));
    }

    private static long unsigned(int id) {
        return Integer.toUnsignedLong(id);
    }
}
