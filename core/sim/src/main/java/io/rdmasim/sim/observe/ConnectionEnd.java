package io.rdmasim.sim.observe;

/**
 * One side's view of a connection at the end of a run: an ESTABLISHED id whose queue pair is in RTS.
 *
 * @param wanted whether an app on the active side counts it as up
 */
public record ConnectionEnd(long localGuid, int localId, long remoteGuid, int remoteId, boolean wanted) {}
