package io.rdmasim.sim.host.nic;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.wire.Packet;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The packets that wait for link credit, by virtual lane. A send queue makes no more until its held packet has left.
 */
final class HeldPackets {
    static final class Held {
        final Packet packet;
        final @Nullable PacketSource source;
        private @Nullable Held behind;

        private Held(Packet packet, @Nullable PacketSource source) {
            this.packet = packet;
            this.source = source;
        }
    }

    private final Port port;

    /** The first and the last packet of each lane, up to the highest that has lacked credit. */
    private @Nullable Held[] ends = {};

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
        if (ends.length <= 2 * packet.lane) {
            ends = Arrays.copyOf(ends, 2 * packet.lane + 2);
        }
        Held held = new Held(packet, source);
        Held last = ends[2 * packet.lane + 1];
        if (last == null) {
            ends[2 * packet.lane] = held;
        } else {
            last.behind = held;
        }
        ends[2 * packet.lane + 1] = held;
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
        Held first = requireNonNull(ends[2 * lastServed]);
        ends[2 * lastServed] = first.behind;
        if (first.behind == null) {
            ends[2 * lastServed + 1] = null;
            waiting &= ~(1 << lastServed);
        }
        return first;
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
