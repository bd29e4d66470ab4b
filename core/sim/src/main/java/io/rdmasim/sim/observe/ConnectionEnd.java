package io.rdmasim.sim.observe;

/**
 * One side of a connection at the end of a run: an ESTABLISHED CM id whose queue pair is in RTS.
 *
 * @param wanted whether an app on the active side considers the connection up
 * @param neverLost whether that app has kept the connection up since it was first established
 * @param qpn the queue pair's number, or 0 if the id has no queue pair of its own
 * @param peerQpn the queue pair's destination QPN
 * @param silentFor the time since anything was received from the peer
 * @param stalledFor the time since the send queue last made progress if it has stalled, otherwise 0
 */
public record ConnectionEnd(
        long localGuid,
        int localId,
        long remoteGuid,
        int remoteId,
        boolean wanted,
        boolean neverLost,
        int qpn,
        int peerQpn,
        long silentFor,
        long stalledFor) {}
