package io.rdmasim.sim.host.nic;

import static io.rdmasim.api.Time.NANOSECOND;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.fabric.Congestion;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PortCounter;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Paces one port of an adapter. Acknowledgements and MADs go first; send queues take turns, a packet each. A lane
 * without credit holds up only its own packets. */
public final class Transmitter {
    private final Port port;
    private final Clock clock;
    private final Consumer<Packet> wire;
    private final LongSupplier packetCost;
    private final Timer portFree;
    private final ArrayDeque<Packet> urgent = new ArrayDeque<>(2);
    private final ArrayDeque<PacketSource> sources = new ArrayDeque<>(2);
    private final HeldPackets held;
    private final Congestion congestion;
    private long freeAt;
    private long starvedSince = Time.NEVER;
    private long pausedUntil;

    /**
     * Creates a transmitter. {@code packetCost} is the least time that the host spends on a packet, however fast the
     * link.
     */
    public Transmitter(Port port, Clock clock, LongSupplier packetCost, Consumer<Packet> wire) {
        this.packetCost = packetCost;
        this.port = port;
        this.clock = clock;
        this.wire = wire;
        portFree = clock.timer(this::sendNext);
        held = new HeldPackets(port);
        congestion = new Congestion(port, () -> IntStream.of(0));
    }

    public Port port() {
        return port;
    }

    public void send(Packet packet) {
        urgent.add(packet);
        kick();
    }

    /** Rings the doorbell for a source that may now have packets, which queues it for a turn. */
    public void ring(PacketSource source) {
        if (source.waitingAt != this) {
            source.waitingAt = this;
            sources.add(source);
            kick();
        }
    }

    /** Pauses sending, as a pause frame from the switch asks. A duration of 0 resumes it. */
    public void pauseFor(long duration) {
        pausedUntil = clock.now() + duration;
        congestion.setPaused(duration > 0);
        portFree.cancel();
        if (hasWork()) {
            kick();
        }
    }

    public void creditReturned() {
        if (held.canSend()) {
            kick();
        }
    }

    public void runEnds() {
        congestion.runEnds();
    }

    private boolean hasWork() {
        return !urgent.isEmpty() || !sources.isEmpty() || held.canSend();
    }

    private void kick() {
        if (!portFree.isArmed()) {
            portFree.arm(Math.max(0, Math.max(freeAt, pausedUntil) - clock.now()));
        }
    }

    private void sendNext() {
        Packet packet = next();
        if (packet == null) {
            starvedSince = held.isEmpty() ? Time.NEVER : Math.min(starvedSince, clock.now());
            if (!held.isEmpty()) {
                congestion.block();
            }
            return;
        }
        if (starvedSince != Time.NEVER) {
            port.count(PortCounter.TRANSMIT_WAIT, (clock.now() - starvedSince) / NANOSECOND);
            starvedSince = Time.NEVER;
        }
        // Management packets need no credit, so one that passes does not end a block.
        if (packet.lane != Packet.MANAGEMENT_LANE) {
            congestion.unblock();
        }
        freeAt = clock.now() + Math.max(packetCost.getAsLong(), port.rate().timeFor(packet.wireLength()));
        wire.accept(packet);
        // Making the packet may have armed the timer with the old value of freeAt.
        portFree.cancel();
        if (hasWork()) {
            kick();
        }
    }

    private @Nullable Packet next() {
        for (Packet packet = urgent.poll(); packet != null; packet = urgent.poll()) {
            if (mayLeave(packet, null)) {
                return packet;
            }
        }
        if (!held.canSend()) {
            return nextInTurn();
        }
        HeldPackets.Held released = held.take();
        if (released.source() != null) {
            requeue(released.source(), released.packet());
        }
        return released.packet();
    }

    private boolean mayLeave(Packet packet, @Nullable PacketSource source) {
        packet.lane = port.settings().laneFor(packet, 0);
        return !held.hold(packet, source);
    }

    private @Nullable Packet nextInTurn() {
        for (PacketSource source = sources.poll(); source != null; source = sources.poll()) {
            if (source.waitingAt != this) {
                continue;
            }
            Packet packet = source.nextPacket();
            if (packet == null) {
                source.waitingAt = null;
            } else if (mayLeave(packet, source)) {
                requeue(source, packet);
                return packet;
            }
        }
        return null;
    }

    /** The source's next turn comes after the others', and no sooner than its static rate allows. */
    private void requeue(PacketSource source, Packet leaving) {
        double staticRate = source.staticRate();
        long interval = staticRate == 0 ? 0 : port.rate().intervalAt(staticRate, leaving.wireLength());
        if (interval == 0) {
            sources.add(source);
        } else {
            clock.after(interval, () -> {
                sources.add(source);
                kick();
            });
        }
    }
}
