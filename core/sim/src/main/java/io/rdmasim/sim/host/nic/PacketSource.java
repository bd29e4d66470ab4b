package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.wire.Packet;
import org.jspecify.annotations.Nullable;

/** A send queue that makes each packet only when the port is ready for it. */
public abstract class PacketSource {
    /** The transmitter at which this source is queued, or null. A path migration can move it to another. */
    @Nullable
    Transmitter waitingAt;

    // The source's place while it waits for its turn, and not for credit or for its rate.
    @Nullable
    SendQueues queuedIn;

    @Nullable
    PacketSource behind;

    /** Returns the static rate for the packet made last, in nominal Gb/s. 0 means the port's rate. */
    protected abstract double staticRate();

    /** Returns the Ethernet priority of the next packet. */
    protected abstract int priority();

    /** Returns what DCQCN limits the source by, or null if it has never had a CNP. */
    protected abstract @Nullable RateLimiter limiter();

    /** Makes the next packet, or returns null if there is nothing to send for now. */
    protected abstract @Nullable Packet nextPacket();
}
