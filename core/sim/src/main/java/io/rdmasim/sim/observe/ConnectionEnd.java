package io.rdmasim.sim.observe;

/**
 * One side's view of a connection at the end of a run: an ESTABLISHED id whose queue pair is in RTS.
 *
 * @param wanted whether an app on the active side counts it as up
 * @param neverLost whether that app has kept it up ever since it first came up
 * @param qpn the queue pair's number, or 0 if the id has none of its own
 * @param peerQpn where that sends to
 * @param silentFor the time since the peer was last heard
 * @param stalledFor the time since its send queue last moved, if that has stalled; otherwise 0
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
