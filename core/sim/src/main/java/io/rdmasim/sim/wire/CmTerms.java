package io.rdmasim.sim.wire;

/**
 * What one side of a connection states about its queue pair, in its REQ or REP. A REP has no retry count.
 *
 * @param startingPsn the first that this side expects to receive
 */
public record CmTerms(
        int qpn,
        int startingPsn,
        int responderResources,
        int initiatorDepth,
        int retryCount,
        int rnrRetryCount,
        boolean flowControl,
        boolean srq) {}
