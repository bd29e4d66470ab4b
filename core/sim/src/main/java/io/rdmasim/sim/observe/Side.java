package io.rdmasim.sim.observe;

import java.util.List;

/**
 * One side of a connection, as far as the layer that reports it knows; the rest is 0. These are the keys by which events
 * of different nodes and layers are joined.
 *
 * @param peer an {@link Address}
 * @param since when the id or the queue pair was made
 * @param heard when it last heard from the peer, or began to wait for it
 */
public record Side(long peer, int localId, int remoteId, int qpn, int peerQpn, long since, long heard) {
    public static final Side UNKNOWN = new Side(Address.NONE, 0, 0, 0, 0, 0, 0);

    static final List<EventType.Field> FIELDS = List.of(
            EventType.Field.address("peer"),
            EventType.Field.number("local_id"),
            EventType.Field.number("remote_id"),
            EventType.Field.number("qpn"),
            EventType.Field.number("peer_qpn"),
            EventType.Field.time("since"),
            EventType.Field.time("heard"));

    /** In the order of {@link #FIELDS}. */
    long[] values() {
        return new long[] {
            peer, Integer.toUnsignedLong(localId), Integer.toUnsignedLong(remoteId), qpn, peerQpn, since, heard
        };
    }
}
