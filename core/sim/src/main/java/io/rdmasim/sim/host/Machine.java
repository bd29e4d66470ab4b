package io.rdmasim.sim.host;

import io.rdmasim.sim.host.os.Costs;
import io.rdmasim.sim.host.sa.PathCaching;
import io.rdmasim.sim.host.verbs.Quirks;
import org.jspecify.annotations.Nullable;

/**
 * What a scenario says of one host.
 *
 * @param cmWorkers how many of ib_cm's messages can be handled at once
 * @param madRecvQueueSize how many receives ib_mad posts on each port's QP 1
 * @param ipoib null unless the driver is loaded at boot
 */
public record Machine(
        Quirks quirks,
        Costs costs,
        PathCaching pathCaching,
        int cmWorkers,
        int madRecvQueueSize,
        @Nullable IpoibSettings ipoib) {}
