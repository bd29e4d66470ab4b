package io.rdmasim.sim.wire;

import org.jspecify.annotations.Nullable;

/**
 * What an InfiniBand switch reads and writes of a {@link Packet}. The JVM lays out a superclass's fields first, so a hop
 * touches only the start of the object.
 */
public abstract sealed class SwitchedPacket extends Frame permits Packet {
    public final int dlid;

    /** The virtual lane on the packet's current link. */
    public int lane;

    /** Whether the packet occupies the receive buffer of the port that it came in by. */
    public boolean buffered;

    /** The next packet in a port's queue, while this one waits there. */
    public @Nullable Packet behind;

    /** The length on the link, or 0 until that is first asked for. */
    int wireLength;

    // These summarise the other headers, from the packet's first arrival on. No InfiniBand switch changes those.
    boolean summarised;
    boolean defaultClass;
    long routing;

    SwitchedPacket(int dlid) {
        this.dlid = dlid;
    }

    @Override
    protected final int preload() {
        return hops + (behind == null ? 0 : 1);
    }
}
