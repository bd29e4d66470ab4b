package io.rdmasim.analysis.explain;

import io.rdmasim.sim.observe.Observation.Occurrence;

/** One side of a connection, with its peer's address resolved. What is not known is 0, and a peer -1. */
record End(int node, int peer, long localId, long remoteId, long qpn, long peerQpn, long since, long heard) {
    static End of(Occurrence event, int peer) {
        return new End(
                event.node(),
                peer,
                event.get("local_id"),
                event.get("remote_id"),
                event.get("qpn"),
                event.get("peer_qpn"),
                event.get("since"),
                event.get("heard"));
    }

    /** The other side, of which this one knows only that it is no older than itself. */
    @SuppressWarnings("ArgumentSelectionDefectChecker") // Swapping them is the point.
    End mirrored() {
        return new End(peer, node, remoteId, localId, peerQpn, qpn, since, since);
    }
}
