package io.rdmasim.sim.fabric;

import io.rdmasim.sim.fabric.Topology.Cable;
import io.rdmasim.sim.wire.LinkRate;
import org.jspecify.annotations.Nullable;

/**
 * A topology and the properties of its links.
 *
 * @param defaultRate for cables whose topology gives none
 * @param training from a cable's return to the Initialize state
 */
public record Fabric(
        Topology topology, long hostLatency, long switchLatency, LinkRate defaultRate, int mtu, long training) {
    public long latencyOf(Cable cable) {
        return topology.joinsSwitches(cable) ? switchLatency : hostLatency;
    }

    public LinkRate rateOf(@Nullable Cable cable) {
        return cable == null || cable.rate() == null ? defaultRate : cable.rate();
    }
}
