package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.wire.Packet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The packets that wait for link credit, by virtual lane. A send queue makes no more until its held packet has left.
 */
final class HeldPackets {
    record Held(Packet packet, @Nullable PacketSource source) {}

    private final Port port;
    private final List<ArrayDeque<Held>> byLane = new ArrayList<>(0);

    /** A bit for each lane that has packets. */
    private int waiting;

    private int lastServed;

    HeldPackets(Port port) {
        this.port = port;
    }

    /** Keeps the packet if its lane has no credit, or has others waiting. */
    boolean hold(Packet packet, @Nullable PacketSource source) {
        if (port.hasCredit(packet.lane) && (waiting >> packet.lane & 1) == 0) {
            return false;
        }
        while (byLane.size() <= packet.lane) {
            byLane.add(new ArrayDeque<>(2));
        }
        byLane.get(packet.lane).add(new Held(packet, source));
        waiting |= 1 << packet.lane;
        return true;
    }

    boolean isEmpty() {
        return waiting == 0;
    }

    boolean canSend() {
        return nextLane() >= 0;
    }

    /** Removes the next packet to send, serving the lanes in turn. Call this only if {@link #canSend} is true. */
    Held take() {
        lastServed = nextLane();
        ArrayDeque<Held> lane = byLane.get(lastServed);
        if (lane.size() == 1) {
            waiting &= ~(1 << lastServed);
        }
        return lane.remove();
    }

    private int nextLane() {
        for (int left = waiting; left != 0; ) {
            int later = left & -2 << lastServed;
            int lane = Integer.numberOfTrailingZeros(later != 0 ? later : left);
            if (port.hasCredit(lane)) {
                return lane;
            }
            left &= ~(1 << lane);
        }
        return -1;
    }
}
