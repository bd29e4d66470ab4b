package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.event.SideEvent;

/**
 * One side of a connection, with its peer's address resolved to a node. An unknown peer is -1, and any other unknown
 * value is 0.
 */
record End(int node, int peer, int localId, int remoteId, int qpn, int peerQpn, long since, long heard) {
    static End of(Event event, int peer) {
        Side side = event instanceof SideEvent sided ? sided.side() : Side.UNKNOWN;
        return new End(
                event.node(),
                peer,
                event.localId(),
                event.remoteId(),
                event.qpn(),
                side.peerQpn(),
                side.since(),
                side.heard());
    }

    /** Returns the other side. Its times are not known, so both are set to the time at which this side was created. */
    @SuppressWarnings("ArgumentSelectionDefectChecker") // The local and remote values are swapped on purpose.
    End mirrored() {
        return new End(peer, node, remoteId, localId, peerQpn, qpn, since, since);
    }
}
