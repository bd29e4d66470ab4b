package io.rdmasim.sim.host.cm;

import io.rdmasim.sim.wire.Payload;

/** What a consumer puts into its REQ or REP. A REP has no retry count. */
public record CmOffer(int qpn, int startingPsn, int retryCount, int rnrRetryCount, Payload privateData) {}
