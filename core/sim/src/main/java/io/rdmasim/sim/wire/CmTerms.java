package io.rdmasim.sim.wire;

/**
 * The queue pair parameters that one side sends in its REQ or REP. A REP has no retry count.
 *
 * @param startingPsn the first PSN that this side expects to receive; ib_send_cm_req keeps it as rq_psn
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
