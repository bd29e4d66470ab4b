package io.rdmasim.sim.apps;

import io.rdmasim.api.CmId;
import io.rdmasim.api.RdmaException;

/** Ends an established connection so that the peer is sure to learn of it. */
final class Disconnector {
    private Disconnector() {}

    /** Destroying the id at once would send a single DREQ. Kept until its last event, it resends through an outage. */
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
