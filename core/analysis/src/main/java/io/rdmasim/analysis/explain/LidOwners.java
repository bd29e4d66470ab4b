package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.PacketEvent;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Records which node had each LID at each time. */
public final class LidOwners {
    private static final int LMC_BITS = 0b111;

    /** A node that was given a LID, and the one that had it before. Most LIDs never change hands. */
    private record Owner(int node, long since, @Nullable Owner previous) {
        /** Returns the owner at a time, or the first owner if the LID was assigned only later. */
        Owner at(long time) {
            Owner owner = this;
            while (owner.since > time && owner.previous != null) {
                owner = owner.previous;
            }
            return owner;
        }
    }

    private final Long2ObjectHashMap<Owner> latest = new Long2ObjectHashMap<>();

    /** Takes any event, in the order of time, and learns from those that give a port its LIDs. */
    public void add(Event event) {
        if (event instanceof FabricEvent.LidAssigned port && port.lid() != 0) {
            for (long offset = 0; offset < 1L << (port.lmc() & LMC_BITS); offset++) {
                Owner previous = latest.get(port.lid() + offset);
                if (previous == null || previous.node != port.node()) {
                    latest.put(port.lid() + offset, new Owner(port.node(), port.time(), previous));
                }
            }
        }
    }

    /** Returns the node that was last given this LID up to a time, or -1. */
    public int ownerAt(long lid, long time) {
        Owner owner = latest.get(lid);
        return owner == null || owner.at(time).since > time ? -1 : owner.at(time).node;
    }

    /** Returns the node that an event names as its peer, or -1. */
    public int peerOf(Event event) {
        return nodeAt(event.peer(), event.time());
    }

    /** Returns the node that sent a packet, or -1. */
    public int senderOf(PacketEvent packet) {
        return nodeAt(packet.headers().from(), packet.time());
    }

    /** Returns the node that a packet is for, or -1. */
    public int receiverOf(PacketEvent packet) {
        return nodeAt(packet.headers().to(), packet.time());
    }

    /** Returns the node that an address means at a time. A LID that has not been assigned yet means its first owner. */
    private int nodeAt(long address, long time) {
        if (Address.isNode(address)) {
            return Address.node(address);
        }
        Owner owner = latest.get(address);
        return owner == null ? -1 : owner.at(time).node;
    }
}
