package io.rdmasim.sim.wire;

import io.rdmasim.sim.engine.Message;
import org.jspecify.annotations.Nullable;

/** Anything that crosses a cable. The MAC addresses are 0 on InfiniBand. */
public abstract sealed class Frame extends Message permits Packet, EthernetFrame, LinkSignal {
    public static final int NO_FAULT = -1;

    public long sourceMac;
    public long destinationMac;

    /** How many routers, or InfiniBand switches, have passed it on. */
    public int hops;

    /** When it was handed to the link that it is on. */
    public long sentAt;

    /** Set on a frame that a fault has hit, or that is too long for the link. It still crosses the link, and the far end discards it. */
    public @Nullable DropReason dropReason;

    /** The place of that fault in the scenario. Only events use it. */
    public int dropFault;

    /** The bytes for which it occupies a link. */
    public abstract int wireLength();

    /** Tells frames apart cheaply, for each hop's share of the digest. */
    public abstract long routingFingerprint();

    /** Covers every field and the payload. */
    public abstract long fingerprint();

    /** As a capture holds it. */
    public abstract byte[] encode();

    /** One that is on no link yet. */
    public abstract Frame copy();

    /**
     * Whether it travels between hosts, and so counts as a packet. The others run the link or the routing; they stand for
     * protocols that repair their own losses, so only a cut cable loses them.
     */
    public abstract boolean isEndToEnd();
}
