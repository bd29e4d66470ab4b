package io.rdmasim.sim.wire;

/**
 * The queue pair parameters that one side sends in its REQ or REP. A REP has no retry count.
 *
 * @param startingPsn the first PSN that this side expects to receive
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
