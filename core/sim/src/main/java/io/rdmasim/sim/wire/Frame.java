package io.rdmasim.sim.wire;

import io.rdmasim.sim.engine.Message;
import org.jspecify.annotations.Nullable;

/** Anything that crosses a cable. The MAC addresses are 0 on InfiniBand. */
public abstract sealed class Frame extends Message
        permits SwitchedPacket, EthernetFrame, LinkSignal, ManagementSegment {
    public static final int NO_FAULT = -1;

    public long sourceMac;
    public long destinationMac;

    /** How many routers or InfiniBand switches have forwarded the frame. */
    public int hops;

    /** The time at which the frame was handed to its current link. */
    public long sentAt;

    /** Set on a frame that a fault has hit, or that is too long for the link. It still crosses the link, and the far end discards it. */
    public @Nullable DropReason dropReason;

    /** The position in the scenario of the fault that set {@link #dropReason}. Only events use it. */
    public int dropFault;

    /** Tells whether this is a subnet management packet. Those travel on VL15, which needs no active port. */
    public boolean isSmp() {
        return false;
    }

    /** Returns the frame's length on the link in bytes, which determines its transmission time. */
    public abstract int wireLength();

    /** Returns a cheap hash of the addressing fields, which each hop adds to the run's digest. */
    public abstract long routingFingerprint();

    /** Returns a hash of the headers and the payload. */
    public abstract long fingerprint();

    /** Returns the frame's bytes as they appear in a packet capture. */
    public abstract byte[] encode();

    /** Returns a copy that is not on any link yet. */
    public abstract Frame copy();

    /**
     * Tells whether the frame travels between hosts, and so counts as a packet. Other frames control the link or the
     * routing. They stand for protocols that recover from loss, so they are lost only when the link goes down.
     */
    public abstract boolean isEndToEnd();
}
