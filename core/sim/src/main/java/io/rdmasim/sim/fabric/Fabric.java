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
 * @param defaultRate for cables whose topology gives none
 * @param training from a cable's return to the Initialize state, or on Ethernet to a working link
 * @param dataLanes how many virtual lanes an InfiniBand port has beside VL15
 * @param laneBuffer the bytes that each of them can receive, on top of its link's round trip
 * @param roce null on InfiniBand
 */
public record Fabric(
        Topology topology,
        long hostLatency,
        long switchLatency,
        LinkRate defaultRate,
        int mtu,
        long training,
        int dataLanes,
        long laneBuffer,
        @Nullable RoceSettings roce) {
    public static final LinkRate USUAL_RATE = LinkRate.of(4, LaneSpeed.EDR);

    public long latencyOf(Cable cable) {
        return topology.joinsSwitches(cable) ? switchLatency : hostLatency;
    }

    /** The least latency of the links of a switch or of an adapter's whole machine, or {@link Time#NEVER} if it has none. */
    public long shortestLinkOf(int node) {
        return topology.siblings(node).stream()
                .flatMap(sibling -> topology.cabledPorts(sibling.id()).stream())
                .mapToLong(port -> latencyOf(requireNonNull(topology.cableAt(port))))
                .min()
                .orElse(Time.NEVER);
    }

    public LinkRate rateOf(@Nullable Cable cable) {
        return cable == null || cable.rate() == null ? defaultRate : cable.rate();
    }
}
