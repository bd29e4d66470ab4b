package io.rdmasim.sim.fabric;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.NANOSECOND;

import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.WordOr;
import io.rdmasim.sim.wire.LinkRate;
import java.util.OptionalLong;

/** The keys of {@code fabric} that describe its links. */
public record FabricSettings(
        @Key(
                fallback = "infiniband",
                doc = "The kind of network. RoCE has no subnet manager, and is up from the start.")
        LinkLayer linkLayer,

        @Key(fallback = "wire", doc = "The latencies of the links; see [timing](#timing).")
        WordOr<Timing, Latencies> timing,

        @Key(
                unit = Unit.TIME,
                min = 1,
                max = 100 * MILLISECOND,
                absent = "25us, or a host's link if that is longer; 1ms with `distributed`",
                doc =
                        "The time from one machine to another on [the management network](model.md#the-management-network).")
        OptionalLong managementLatency,

        @Key(fallback = "4xEDR", doc = "The rate of the links whose topology gives none. The default carries 100 Gb/s.")
        LinkRate rate,

        @Key(fallback = "4096", unit = Unit.MTU, doc = "The MTU of every port.")
        int mtu,

        @Key(
                fallback = "1s",
                unit = Unit.TIME,
                doc = "How long a link takes to train after its cable is put back. An InfiniBand port is then"
                        + " in Initialize, and waits for the subnet manager to activate it. A RoCE link then works"
                        + " at once.")
        long linkTraining,

        @Key(
                fallback = "64KiB",
                unit = Unit.BYTES,
                max = 1L << 40,
                doc = "The receive buffer of each virtual lane. The bytes of the cable's round trip are added"
                        + " to it.")
        long buffer,

        @Key(
                fallback = "8",
                oneOf = {1, 2, 4, 8, 15},
                doc = "How many data lanes an InfiniBand port has beside VL15.")
        int virtualLanes,

        @Inline RoceSettings roce) {

    /** The kinds of network. */
    public enum LinkLayer {
        INFINIBAND,
        ROCE
    }

    /** Named choices of latencies. */
    public enum Timing {
        WIRE,
        COARSE,
        DISTRIBUTED
    }

    /** The latencies of the two kinds of link. */
    public record Latencies(
            @Key(
                    name = "host",
                    fallback = "100ns",
                    unit = Unit.TIME,
                    min = 1,
                    doc = "The latency of a link that ends at a host.")
            long ofHosts,

            @Key(
                    name = "switch",
                    fallback = "100ns",
                    unit = Unit.TIME,
                    min = 1,
                    doc = "The latency of a link between two switches.")
            long ofSwitches) {
        private static final long CABLE = 100 * NANOSECOND;
    }

    /** The latency of the long links of {@code coarse} and {@code distributed} timing. */
    static final long LONG_LINK = MILLISECOND;

    /** Returns the latencies of all links but the long ones of {@code distributed} timing. */
    Latencies latencies() {
        return timing.value()
                .orElseGet(
                        () -> new Latencies(timing.is(Timing.COARSE) ? LONG_LINK : Latencies.CABLE, Latencies.CABLE));
    }

    /** Tells whether a link keeps the latency that its topology file gives. A timing that sets every link's does not. */
    public boolean keepsLatenciesOfFile() {
        return timing.value().isEmpty() && !timing.is(Timing.COARSE);
    }
}
