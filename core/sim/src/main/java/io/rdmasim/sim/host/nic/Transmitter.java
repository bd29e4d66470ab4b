package io.rdmasim.sim.host.nic;

import static io.rdmasim.api.Time.NANOSECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.fabric.Congestion;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Pause;
import io.rdmasim.sim.wire.PortCounter;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Paces one port of an adapter. Acknowledgements and MADs go first; send queues take turns, a packet each. A lane
 * without credit, or a paused priority, holds up only its own packets. */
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
    private final @Nullable Dcqcn dcqcn;
    private long freeAt;
    private long starvedSince = Time.NEVER;

    /** By priority. It is made when the first pause frame comes. */
    private @Nullable PausedPriority @Nullable [] priorities;

    /**
     * Creates a transmitter. {@code packetCost} is the least time that the host spends on a packet, however fast the
     * link. {@code dcqcn} is null without ECN.
     */
    public Transmitter(Port port, Clock clock, LongSupplier packetCost, @Nullable Dcqcn dcqcn, Consumer<Packet> wire) {
        this.packetCost = packetCost;
        this.port = port;
        this.dcqcn = dcqcn;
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

    /** Obeys a pause frame from the switch. */
    public void pause(Pause pause) {
        TrafficClass.prioritiesIn(pause.priorities())
                .forEach(priority -> stateOf(priority).pauseFor(pause.duration(port.rate())));
    }

    /** Ends all pauses, as the loss of the link does. */
    public void forgetPauses() {
        everPaused().forEach(priority -> priority.pauseFor(0));
    }

    /** Starts congestion control for a queue pair, or returns null if the port has none. */
    public @Nullable DcqcnFlow newFlow(int qpn) {
        return dcqcn == null ? null : new DcqcnFlow(dcqcn, qpn);
    }

    public void creditReturned() {
        if (held.canSend()) {
            kick();
        }
    }

    public void runEnds() {
        congestion.runEnds();
        everPaused().forEach(PausedPriority::runEnds);
        if (dcqcn != null) {
            dcqcn.runEnds();
        }
    }

    private boolean hasWork() {
        return !urgent.isEmpty() || !sources.isEmpty() || held.canSend();
    }

    private void kick() {
        if (!portFree.isArmed()) {
            portFree.arm(Math.max(0, freeAt - clock.now()));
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
        if (port.isEthernet() && packet.route().isRoceV2()) {
            packet.ecn = dcqcn != null && dcqcn.controls(packet)
                    ? TrafficClass.ECN_CAPABLE
                    : TrafficClass.ecn(packet.route().trafficClass());
        }
        wire.accept(packet);
        // Making the packet may have armed the timer with the old value of freeAt.
        portFree.cancel();
        if (hasWork()) {
            kick();
        }
    }

    private @Nullable Packet next() {
        for (Packet packet = urgent.poll(); packet != null; packet = urgent.poll()) {
            PausedPriority paused = priorities == null ? null : paused(priorityOf(packet));
            if (paused != null) {
                paused.hold(packet);
            } else if (mayLeave(packet, null)) {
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
            if (source.waitingAt != this || (port.isEthernet() && putOff(source))) {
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

    /** Sets a source aside if its priority is paused, or if DCQCN does not let it send yet. */
    private boolean putOff(PacketSource source) {
        PausedPriority paused = priorities == null ? null : paused(source.priority());
        if (paused != null) {
            paused.hold(source);
            return true;
        }
        RateLimiter limiter = dcqcn == null ? null : source.limiter();
        long delay = limiter == null ? 0 : limiter.delay();
        if (delay > 0) {
            queueAfter(delay, source);
        }
        return delay > 0;
    }

    /** The source's next turn comes after the others', and no sooner than its static rate allows. */
    private void requeue(PacketSource source, Packet leaving) {
        RateLimiter limiter = dcqcn == null ? null : source.limiter();
        if (limiter != null) {
            limiter.sent(leaving.wireLength());
        }
        double staticRate = source.staticRate();
        long interval = staticRate == 0 ? 0 : port.rate().intervalAt(staticRate, leaving.wireLength());
        if (interval == 0) {
            sources.add(source);
        } else {
            queueAfter(interval, source);
        }
    }

    private void queueAfter(long delay, PacketSource source) {
        clock.after(delay, () -> {
            sources.add(source);
            kick();
        });
    }

    private int priorityOf(Packet packet) {
        return dcqcn != null && packet.opcode == Opcode.CNP
                ? dcqcn.settings.cnpPriority()
                : TrafficClass.priority(packet);
    }

    /** Returns a priority if it is paused, and otherwise null. */
    private @Nullable PausedPriority paused(int priority) {
        PausedPriority state = requireNonNull(priorities)[priority];
        return state != null && state.isPaused() ? state : null;
    }

    private PausedPriority stateOf(int priority) {
        if (priorities == null) {
            priorities = new PausedPriority[TrafficClass.PRIORITIES];
        }
        PausedPriority state = priorities[priority];
        if (state == null) {
            state = new PausedPriority(port, clock, this::takeBack);
            priorities[priority] = state;
        }
        return state;
    }

    private Stream<PausedPriority> everPaused() {
        return priorities == null ? Stream.empty() : Stream.of(priorities).filter(Objects::nonNull);
    }

    /** Puts what a pause held up back at the front of the queues. */
    private void takeBack(PausedPriority resumed) {
        while (!resumed.urgent.isEmpty()) {
            urgent.addFirst(resumed.urgent.removeLast());
        }
        while (!resumed.sources.isEmpty()) {
            sources.addFirst(resumed.sources.removeLast());
        }
        if (hasWork()) {
            kick();
        }
    }
}
