package io.rdmasim.sim.event;

/**
 * One side of a connection, as far as the layer that reports it knows; the rest is 0. These are the keys by which events
 * of different nodes and layers are joined.
 *
 * @param since when the id or the queue pair was made
 * @param heard when it last heard from the peer, or began to wait for it
 */
public record Side(
        @As(Unit.ADDRESS) long peer,
        @As(Unit.UNSIGNED) int localId,
        @As(Unit.UNSIGNED) int remoteId,
        int qpn,
        int peerQpn,
        @As(Unit.TIME) long since,
        @As(Unit.TIME) long heard) {
    public static final Side UNKNOWN = new Side(Address.NONE, 0, 0, 0, 0, 0, 0);
}
