package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.event.SideEvent;

/** One side of a connection, with its peer's address resolved. What is not known is 0, and a peer -1. */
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

    /** The other side, of which this one knows only that it is no older than itself. */
    @SuppressWarnings("ArgumentSelectionDefectChecker") // Swapping them is the point.
    End mirrored() {
        return new End(peer, node, remoteId, localId, peerQpn, qpn, since, since);
    }
}
