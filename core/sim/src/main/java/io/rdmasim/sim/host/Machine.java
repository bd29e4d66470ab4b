package io.rdmasim.sim.host;

import io.rdmasim.sim.host.os.Costs;
import io.rdmasim.sim.host.sa.PathCaching;
import io.rdmasim.sim.host.verbs.Quirks;
import org.jspecify.annotations.Nullable;

/**
 * What a scenario says of one host.
 *
 * @param cmWorkers how many of ib_cm's messages can be handled at once
 * @param ipoib null unless the driver is loaded at boot
 */
public record Machine(
        Quirks quirks,
        Costs costs,
        PathCaching pathCaching,
        int cmWorkers,
        @Nullable IpoibSettings ipoib) {}
