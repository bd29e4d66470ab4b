package io.rdmasim.sim.fabric;

import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.WordOr;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys of {@code fabric} that apply only to RoCE. */
public record RoceSettings(
        @Key(
                fallback = "ipv4",
                doc = "The kind of address that a host's name stands for. With `ipv6`, hosts have both kinds.")
        IpVersion ip,

        @Key(
                fallback = "pfc",
                doc = "With `pfc`, a full buffer pauses the sender. With `none`, a full queue drops packets.")
        FlowControl flowControl,

        @Key(
                fallback = "all",
                min = 0,
                max = TrafficClass.PRIORITIES - 1,
                doc =
                        "The [priorities](roce.md#traffic-classes) that PFC protects. In the others a full queue drops packets.")
        WordOr<Every, List<Integer>> losslessPriorities,

        @Key(
                fallback = "off",
                unit = Unit.TIME_OR_OFF,
                min = 1,
                doc =
                        "How long a switch's queue may stay paused before [the watchdog](roce.md#pause-storms-and-the-watchdog) drops its packets.")
        long pfcWatchdog,

        @Key(
                fallback = "false",
                doc =
                        "Whether switches mark packets and adapters run [DCQCN](roce.md#ecn-and-dcqcn). A mapping switches it on with [other thresholds](roce.md#thresholds).")
        WordOr<Toggle, EcnThresholds> ecn,

        @Key(
                name = "buffer",
                fallback = "256KiB",
                unit = Unit.BYTES,
                max = 1L << 40,
                doc = "The buffer of each priority at each port of a switch. The bytes of the cable's round"
                        + " trip are added to it.")
        long bufferBytes,

        @Key(
                fallback = "50ms",
                unit = Unit.TIME,
                doc = "The time from when a switch learns of a change until it uses new routes.")
        long reconvergence) {

    /** The versions of IP. */
    public enum IpVersion {
        IPV4,
        IPV6
    }

    /** What a full buffer does. */
    public enum FlowControl {
        PFC,
        NONE
    }

    /** The word for all priorities. */
    public enum Every {
        ALL
    }

    /** The words that switch ECN on or off. */
    public enum Toggle {
        TRUE,
        FALSE,
        ON,
        OFF
    }

    public boolean ipv6() {
        return ip == IpVersion.IPV6;
    }

    /** Returns the priorities that PFC protects, with one bit for each. */
    public int lossless() {
        return flowControl == FlowControl.NONE
                ? 0
                : losslessPriorities.value().map(TrafficClass::setOf).orElse(TrafficClass.ALL_PRIORITIES);
    }

    /** Returns the thresholds at which switches mark, or null without ECN. */
    public @Nullable EcnThresholds marking() {
        return ecn.value().orElse(ecn.is(Toggle.TRUE) || ecn.is(Toggle.ON) ? EcnThresholds.USUAL : null);
    }
}
