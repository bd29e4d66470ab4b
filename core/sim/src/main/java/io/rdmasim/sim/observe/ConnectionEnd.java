package io.rdmasim.sim.observe;

/**
 * One side's view of a connection at the end of a run: an ESTABLISHED id whose queue pair is in RTS.
 *
 * @param wanted whether an app on the active side counts it as up
 * @param qpn the queue pair's number, or 0 if the id has none of its own
 * @param peerQpn where that sends to
 */
public record ConnectionEnd(
        long localGuid, int localId, long remoteGuid, int remoteId, boolean wanted, int qpn, int peerQpn) {}
