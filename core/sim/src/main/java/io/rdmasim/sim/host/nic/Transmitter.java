package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.wire.Packet;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Paces one port of an adapter. Acknowledgements and MADs go first; send queues take turns, a packet each. */
public final class Transmitter {
    private final Port port;
    private final Clock clock;
    private final Consumer<Packet> wire;
    private final Timer portFree;
    private final ArrayDeque<Packet> urgent = new ArrayDeque<>(2);
    private final ArrayDeque<PacketSource> sources = new ArrayDeque<>(2);
    private long freeAt;

    public Transmitter(Port port, Clock clock, Consumer<Packet> wire) {
        this.port = port;
        this.clock = clock;
        this.wire = wire;
        portFree = clock.timer(this::sendNext);
    }

    public Port port() {
        return port;
    }

    public void send(Packet packet) {
        urgent.add(packet);
        kick();
    }

    /** The source may have packets now. */
    public void ring(PacketSource source) {
        if (!source.waiting) {
            source.waiting = true;
            sources.add(source);
            kick();
        }
    }

    private void kick() {
        if (!portFree.isArmed()) {
            portFree.arm(Math.max(0, freeAt - clock.now()));
        }
    }

    private void sendNext() {
        Packet packet = urgent.isEmpty() ? nextInTurn() : urgent.remove();
        if (packet == null) {
            return;
        }
        freeAt = clock.now() + port.rate().timeFor(packet.wireLength());
        wire.accept(packet);
        if (!urgent.isEmpty() || !sources.isEmpty()) {
            kick();
        }
    }

    private @Nullable Packet nextInTurn() {
        for (PacketSource source = sources.poll(); source != null; source = sources.poll()) {
            Packet packet = source.nextPacket();
            if (packet != null) {
                sources.add(source);
                return packet;
            }
            source.waiting = false;
        }
        return null;
    }
}
