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

/** A node's traps. Each is sent again every second until it is repressed, or replaced by a newer one of its number. */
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

    /** The notice is made for each send, as the port's LID may have changed. */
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

    /** A port that knows no manager has nobody to tell. */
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
