package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.wire.Packet;
import org.jspecify.annotations.Nullable;

/** A send queue that makes each packet only when the port is ready for it. */
public abstract class PacketSource {
    /** The port at which it waits its turn. A migration can move it to another. */
    @Nullable
    Transmitter waitingAt;

    /** The static rate of the path of the packet that it made last, in nominal Gb/s; 0 for the port's rate. */
    protected abstract double staticRate();

    /** Null when there is nothing to send for now. */
    protected abstract @Nullable Packet nextPacket();
}
