package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * What waits for a port: urgent packets, and the sources that take turns. Both queues are linked through their members,
 * so that a packet reads no array on its way out.
 */
final class SendQueues {
    private @Nullable Packet firstUrgent;
    private @Nullable Packet lastUrgent;
    private @Nullable PacketSource firstSource;
    private @Nullable PacketSource lastSource;

    boolean isEmpty() {
        return firstUrgent == null && firstSource == null;
    }

    void addUrgent(Packet packet) {
        if (lastUrgent == null) {
            firstUrgent = packet;
        } else {
            lastUrgent.behind = packet;
        }
        lastUrgent = packet;
    }

    @Nullable
    Packet pollUrgent() {
        Packet packet = firstUrgent;
        if (packet != null) {
            firstUrgent = packet.behind;
            lastUrgent = firstUrgent == null ? null : lastUrgent;
            packet.behind = null;
        }
        return packet;
    }

    /** Adds a source. After a path migration it may still be in another port's queue, which it then leaves. */
    void addSource(PacketSource source) {
        if (source.queuedIn != null) {
            source.queuedIn.remove(source);
        }
        source.queuedIn = this;
        if (lastSource == null) {
            firstSource = source;
        } else {
            lastSource.behind = source;
        }
        lastSource = source;
    }

    @Nullable
    PacketSource pollSource() {
        PacketSource source = firstSource;
        if (source != null) {
            remove(source);
        }
        return source;
    }

    /** Moves all that waits in {@code earlier} to the front of these queues. */
    void takeBack(SendQueues earlier) {
        if (earlier.lastUrgent != null) {
            earlier.lastUrgent.behind = firstUrgent;
            lastUrgent = lastUrgent == null ? earlier.lastUrgent : lastUrgent;
            firstUrgent = earlier.firstUrgent;
        }
        for (PacketSource source = earlier.firstSource; source != null; source = source.behind) {
            source.queuedIn = this;
        }
        if (earlier.lastSource != null) {
            earlier.lastSource.behind = firstSource;
            lastSource = lastSource == null ? earlier.lastSource : lastSource;
            firstSource = earlier.firstSource;
        }
        earlier.firstUrgent = null;
        earlier.lastUrgent = null;
        earlier.firstSource = null;
        earlier.lastSource = null;
    }

    private void remove(PacketSource source) {
        PacketSource ahead = null;
        for (PacketSource other = firstSource; other != null && other != source; other = other.behind) {
            ahead = other;
        }
        if (ahead == null) {
            firstSource = source.behind;
        } else {
            ahead.behind = source.behind;
        }
        lastSource = lastSource == source ? ahead : lastSource;
        source.behind = null;
        source.queuedIn = null;
    }
}
