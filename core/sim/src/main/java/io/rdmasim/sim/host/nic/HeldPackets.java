package io.rdmasim.sim.host.nic;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.wire.Packet;
import java.util.ArrayDeque;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The packets that an adapter has made and has no credit for. A send queue makes no more until its packet has left. */
final class HeldPackets {
    record Held(Packet packet, @Nullable PacketSource source) {}

    private final Port port;
    private final NavigableMap<Integer, ArrayDeque<Held>> byLane = new TreeMap<>();
    private int lastServed;

    HeldPackets(Port port) {
        this.port = port;
    }

    /** Keeps the packet if its lane has no credit, or has others waiting. */
    boolean hold(Packet packet, @Nullable PacketSource source) {
        if (port.hasCredit(packet.lane) && (byLane.isEmpty() || !byLane.containsKey(packet.lane))) {
            return false;
        }
        byLane.computeIfAbsent(packet.lane, unused -> new ArrayDeque<>(2)).add(new Held(packet, source));
        return true;
    }

    boolean isEmpty() {
        return byLane.isEmpty();
    }

    boolean canSend() {
        return nextLane() >= 0;
    }

    /** Only if it {@link #canSend}. */
    Held take() {
        lastServed = nextLane();
        ArrayDeque<Held> lane = requireNonNull(byLane.get(lastServed));
        if (lane.size() == 1) {
            byLane.remove(lastServed);
        }
        return lane.remove();
    }

    private int nextLane() {
        if (byLane.isEmpty()) {
            return -1;
        }
        int first = -1;
        for (int lane : byLane.keySet()) {
            if (port.hasCredit(lane) && lane > lastServed) {
                return lane;
            } else if (port.hasCredit(lane) && first < 0) {
                first = lane;
            }
        }
        return first;
    }
}
