package io.rdmasim.sim.fabric;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.Notice;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Smp;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * A node's pending traps. Each is resent every second until it is repressed or a newer trap with the same trap number
 * replaces it.
 */
final class Traps {
    private static final long INTERVAL = SECOND;

    private record Pending(long id, Port port, Supplier<Notice> notice) {}

    private final ManagedNode node;
    private final Timer timer;
    private final NavigableMap<Integer, Pending> pending = new TreeMap<>();
    private long lastId;

    Traps(ManagedNode node) {
        this.node = node;
        timer = node.hardwareClock().timer(this::send);
    }

    /** Raises a trap. The notice is rebuilt for each transmission, because the port's LID may have changed. */
    void raise(Port port, Supplier<Notice> notice) {
        pending.put(notice.get().trap(), new Pending(++lastId, port, notice));
        timer.arm(0);
    }

    void repress(long id) {
        pending.values().removeIf(trap -> trap.id == id);
        if (pending.isEmpty()) {
            timer.cancel();
        }
    }

    /** Sends the pending traps. It discards those whose port has no subnet manager LID. */
    private void send() {
        pending.values().removeIf(trap -> trap.port.smLid() == Lid.NONE);
        for (Pending trap : pending.values()) {
            node.originate(
                    Packet.carrying(Smp.trap(trap.id, trap.notice.get()), trap.port.lid(), trap.port.smLid()),
                    trap.port);
            timer.arm(INTERVAL);
        }
    }
}
