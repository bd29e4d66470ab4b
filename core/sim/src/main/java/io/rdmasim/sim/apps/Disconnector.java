package io.rdmasim.sim.apps;

import io.rdmasim.api.CmId;
import io.rdmasim.api.RdmaException;

/** Ends an established connection so that the peer is sure to learn of it. */
final class Disconnector {
    private Disconnector() {}

    /**
     * Disconnects, and destroys the id at its next event. Until then the DREQ is sent again through an outage, whereas
     * destroying the id at once would send it only once.
     */
    static void gracefully(CmId id, Runnable then) {
        id.setHandler(event -> {
            id.destroy();
            then.run();
        });
        try {
            id.disconnect();
        } catch (RdmaException removed) {
            id.destroy();
        }
    }
}
