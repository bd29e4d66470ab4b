package io.rdmasim.sim.host.cm;

import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.CmRep;

/** Receives the events of a connection id. It is called from the connection manager's work queue. */
public interface CmConsumer {
    void replied(CmRep reply);

    void established();

    void rejected(CmRej reject);

    /** A REQ or a REP was never answered. */
    void unreachable();

    /** Reports that a DREQ or a DREP has arrived or, if {@code timedOut}, that this side's DREQ was never answered. */
    void disconnected(boolean timedOut);

    void timewaitEnded();
}
