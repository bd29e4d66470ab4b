package io.rdmasim.sim.host;

import io.rdmasim.sim.host.mad.GsiReceiveQueue;
import io.rdmasim.sim.host.os.Costs;
import io.rdmasim.sim.host.sa.PathCaching;
import io.rdmasim.sim.host.verbs.Quirks;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What a scenario says of one host.
 *
 * @param cmWorkers how many of ib_cm's messages can be handled at once
 * @param madRecvQueueSize how many receives ib_mad posts on each port's QP 1; empty unless the scenario says
 * @param ipoib null unless the driver is loaded at boot
 */
public record Machine(
        Quirks quirks,
        Costs costs,
        PathCaching pathCaching,
        int cmWorkers,
        OptionalInt madRecvQueueSize,
        @Nullable IpoibSettings ipoib) {
    /** Every host's queries meet at a subnet manager's, so that one has as many receives as Linux allows. */
    public Machine forSubnetManager() {
        return new Machine(
                quirks,
                costs,
                pathCaching,
                cmWorkers,
                OptionalInt.of(madRecvQueueSize.orElse(GsiReceiveQueue.MAX_SIZE)),
                ipoib);
    }
}
