package io.rdmasim.sim.fabric;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.fabric.Topology.Cable;
import io.rdmasim.sim.wire.LaneSpeed;
import io.rdmasim.sim.wire.LinkRate;
import org.jspecify.annotations.Nullable;

/**
 * A topology and the properties of its links.
 *
 * @param regions null unless the timing is {@code distributed}
 */
public record Fabric(
        Topology topology,
        FabricSettings settings,
        @Nullable Regions regions) {
    public static final LinkRate USUAL_RATE = LinkRate.of(4, LaneSpeed.EDR);
    private static final long USUAL_MANAGEMENT_LATENCY = 25 * Time.MICROSECOND;

    public Fabric(Topology topology, FabricSettings settings) {
        this(
                topology,
                settings,
                settings.timing().is(FabricSettings.Timing.DISTRIBUTED) ? new Regions(topology) : null);
    }

    /**
     * Returns the latency that a packet meets twice between two distant hosts: that of the hosts' links, or with {@code
     * distributed} timing that of the long links.
     */
    public long edgeLatency() {
        return regions == null ? hostLatency() : FabricSettings.LONG_LINK;
    }

    public long hostLatency() {
        return settings.latencies().ofHosts();
    }

    public long switchLatency() {
        return settings.latencies().ofSwitches();
    }

    /** Returns the latency of the management network. By default it is never the shortest link, which sets a run's speed. */
    public long managementLatency() {
        return settings.managementLatency().orElse(Math.max(USUAL_MANAGEMENT_LATENCY, edgeLatency()));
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
        if (regions != null && regions.isLong(cable)) {
            return FabricSettings.LONG_LINK;
        }
        if (cable.latency() > 0 && settings.keepsLatenciesOfFile()) {
            return cable.latency();
        }
        return topology.joinsSwitches(cable) ? switchLatency() : hostLatency();
    }

    /** Returns the least latency of any message to a switch, or to an adapter's machine. */
    public long lookaheadOf(int node) {
        return Math.min(shortestLinkOf(node), topology.node(node).isSwitch() ? Time.NEVER : managementLatency());
    }

    private long shortestLinkOf(int node) {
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
