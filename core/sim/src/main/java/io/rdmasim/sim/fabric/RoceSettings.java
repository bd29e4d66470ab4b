package io.rdmasim.sim.fabric;

import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;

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
                name = "buffer",
                fallback = "256KiB",
                unit = Unit.BYTES,
                max = 1L << 40,
                doc = "What each port of a switch can receive on top of its cable's round trip.")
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

    public boolean ipv6() {
        return ip == IpVersion.IPV6;
    }

    public boolean pfc() {
        return flowControl == FlowControl.PFC;
    }
}
