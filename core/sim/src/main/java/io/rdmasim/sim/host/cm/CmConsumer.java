package io.rdmasim.sim.host.cm;

import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.CmRep;

/** Hears what happens to a connection id. Called from the connection manager's work queue. */
public interface CmConsumer {
    void replied(CmRep reply);

    void established();

    void rejected(CmRej reject);

    /** A REQ or a REP was never answered. */
    void unreachable();

    /** A DREQ or a DREP came, or with {@code timedOut} a DREQ was never answered. */
    void disconnected(boolean timedOut);

    void timewaitEnded();
}
