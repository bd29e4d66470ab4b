package io.rdmasim.sim.host.cm;

import io.rdmasim.sim.wire.CmReq;
import org.jspecify.annotations.Nullable;

/** Takes the requests for one service. */
public interface CmListener {
    /**
     * Returns the consumer for the new id. Returns null after rejecting a REQ for an address that nobody listens on, or
     * to drop the REQ silently, so that the peer sends it again (cm_destroy_id sends no REJ after ENOMEM).
     */
    @Nullable
    CmConsumer requested(CmConnection connection, CmReq request);
}
