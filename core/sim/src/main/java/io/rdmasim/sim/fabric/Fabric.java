package io.rdmasim.sim.fabric;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.fabric.Topology.Cable;
import io.rdmasim.sim.wire.LaneSpeed;
import io.rdmasim.sim.wire.LinkRate;
import org.jspecify.annotations.Nullable;

/** A topology and the properties of its links. */
public record Fabric(Topology topology, FabricSettings settings) {
    public static final LinkRate USUAL_RATE = LinkRate.of(4, LaneSpeed.EDR);

    public long hostLatency() {
        return settings.latencies().ofHosts();
    }

    public long switchLatency() {
        return settings.latencies().ofSwitches();
    }

    public int mtu() {
        return settings.mtu();
    }

    /** The time from a cable's return to the Initialize state, or on Ethernet to a working link. */
    public long training() {
        return settings.linkTraining();
    }

    /** How many virtual lanes an InfiniBand port has beside VL15. */
    public int dataLanes() {
        return settings.virtualLanes();
    }

    /** The bytes that each lane can receive, on top of its link's round trip. */
    public long laneBuffer() {
        return settings.buffer();
    }

    /** Returns the RoCE settings, or null on InfiniBand. */
    public @Nullable RoceSettings roce() {
        return settings.linkLayer() == FabricSettings.LinkLayer.ROCE ? settings.roce() : null;
    }

    public long latencyOf(Cable cable) {
        return topology.joinsSwitches(cable) ? switchLatency() : hostLatency();
    }

    /**
     * Returns the least latency among the links of a switch, or of all adapters of an adapter's machine. Returns {@link
     * Time#NEVER} if there are no links.
     */
    public long shortestLinkOf(int node) {
        return topology.siblings(node).stream()
                .flatMap(sibling -> topology.cabledPorts(sibling.id()).stream())
                .mapToLong(port -> latencyOf(requireNonNull(topology.cableAt(port))))
                .min()
                .orElse(Time.NEVER);
    }

    public LinkRate rateOf(@Nullable Cable cable) {
        return cable == null || cable.rate() == null ? settings.rate() : cable.rate();
    }
}
