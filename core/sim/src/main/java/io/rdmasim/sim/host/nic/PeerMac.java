package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.wire.NeighbourMessage;

/** The destination MAC that an adapter keeps in a queue pair or an address handle, once the neighbour has answered. */
public final class PeerMac {
    private long mac = NeighbourMessage.UNKNOWN;

    /** Returns the MAC, or {@link NeighbourMessage#UNKNOWN} if the neighbour has not answered yet. */
    public long get() {
        return mac;
    }

    public void learn(long resolved) {
        mac = resolved;
    }
}
