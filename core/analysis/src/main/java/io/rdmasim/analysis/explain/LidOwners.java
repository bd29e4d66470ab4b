package io.rdmasim.analysis.explain;

import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.PacketEvent;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.agrona.collections.Long2ObjectHashMap;

/** Records which node had each LID at each time. */
public final class LidOwners {
    private static final int LMC_BITS = 0b111;

    private final Long2ObjectHashMap<NavigableMap<Long, Integer>> owners = new Long2ObjectHashMap<>();

    /** Takes any event, and learns from those that give a port its LIDs. */
    public void add(Event event) {
        if (event instanceof FabricEvent.LidAssigned port && port.lid() != 0) {
            for (long offset = 0; offset < 1L << (port.lmc() & LMC_BITS); offset++) {
                owners.computeIfAbsent(port.lid() + offset, (long unused) -> new TreeMap<>())
                        .put(port.time(), port.node());
            }
        }
    }

    /** Returns the node that was last given this LID up to a time, or -1. */
    public int ownerAt(long lid, long time) {
        Map.Entry<Long, Integer> owner =
                owners.getOrDefault(lid, Collections.emptyNavigableMap()).floorEntry(time);
        return owner == null ? -1 : owner.getValue();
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
        NavigableMap<Long, Integer> history = owners.get(address);
        return history == null
                ? -1
                : Objects.requireNonNullElse(history.floorEntry(time), history.firstEntry())
                        .getValue();
    }
}
