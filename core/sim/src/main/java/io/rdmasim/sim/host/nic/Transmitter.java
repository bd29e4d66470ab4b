package io.rdmasim.sim.host.nic;

import static io.rdmasim.api.Time.NANOSECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.EmbeddedTimer;
import io.rdmasim.sim.fabric.Congestion;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Pause;
import io.rdmasim.sim.wire.PortCounter;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Paces one port of an adapter. Acknowledgements and MADs go first; send queues take turns, a packet each. A lane
 * without credit, or a paused priority, holds up only its own packets. */
public final class Transmitter extends EmbeddedTimer {
    /** Takes the packets that leave a port. */
    public interface Wire {
        void emit(Packet packet, Port port);
    }

    private final Port port;
    private final Wire wire;
    private final LongSupplier packetCost;

    private final SendQueues waiting = new SendQueues();
    private final HeldPackets held;
    private final Congestion congestion;
    private final @Nullable Dcqcn dcqcn;
    private long freeAt;
    private long starvedSince = Time.NEVER;

    /** Whether {@link #congestion} has been told of a block that has not ended. */
    private boolean blocked;

    /** By priority. It is made when the first pause frame comes. */
    private @Nullable PausedPriority @Nullable [] priorities;

    /**
     * Creates a transmitter. {@code packetCost} is the least time that the host spends on a packet, however fast the
     * link. {@code dcqcn} is null without ECN.
     */
    public Transmitter(Port port, Clock clock, LongSupplier packetCost, @Nullable Dcqcn dcqcn, Wire wire) {
        super(clock);
        this.packetCost = packetCost;
        this.port = port;
        this.dcqcn = dcqcn;
        this.wire = wire;
        held = new HeldPackets(port);
        congestion = new Congestion(port, () -> IntStream.of(0));
    }

    public Port port() {
        return port;
    }

    public void send(Packet packet) {
        waiting.addUrgent(packet);
        kick();
    }

    /** Rings the doorbell for a source that may now have packets, which queues it for a turn. */
    public void ring(PacketSource source) {
        if (source.waitingAt != this) {
            source.waitingAt = this;
            waiting.addSource(source);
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
        return !waiting.isEmpty() || held.canSend();
    }

    private void kick() {
        if (!isTimerArmed()) {
            armTimer(Math.max(0, freeAt - clock.now()));
        }
    }

    @Override
    protected void timerExpired() {
        Packet packet = next();
        if (packet == null) {
            starvedSince = held.isEmpty() ? Time.NEVER : Math.min(starvedSince, clock.now());
            if (!held.isEmpty()) {
                blocked = true;
                congestion.block();
            }
            return;
        }
        if (starvedSince != Time.NEVER) {
            port.count(PortCounter.TRANSMIT_WAIT, (clock.now() - starvedSince) / NANOSECOND);
            starvedSince = Time.NEVER;
        }
        // Management packets need no credit, so one that passes does not end a block.
        if (blocked && packet.lane != Packet.MANAGEMENT_LANE) {
            blocked = false;
            congestion.unblock();
        }
        freeAt = clock.now() + Math.max(packetCost.getAsLong(), port.rate().timeFor(packet.wireLength()));
        if (port.isEthernet() && packet.route().isRoceV2()) {
            packet.ecn = dcqcn != null && dcqcn.controls(packet)
                    ? TrafficClass.ECN_CAPABLE
                    : TrafficClass.ecn(packet.route().trafficClass());
        }
        wire.emit(packet, port);
        // Making the packet may have armed the timer with the old value of freeAt.
        cancelTimer();
        if (hasWork()) {
            kick();
        }
    }

    private @Nullable Packet next() {
        for (Packet packet = waiting.pollUrgent(); packet != null; packet = waiting.pollUrgent()) {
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
        if (released.source != null) {
            requeue(released.source, released.packet);
        }
        return released.packet;
    }

    private boolean mayLeave(Packet packet, @Nullable PacketSource source) {
        packet.lane = port.laneFor(packet);
        return !held.hold(packet, source);
    }

    private @Nullable Packet nextInTurn() {
        for (PacketSource source = waiting.pollSource(); source != null; source = waiting.pollSource()) {
            if (port.isEthernet() && putOff(source)) {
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
            queueAgain(source);
        } else {
            queueAfter(interval, source);
        }
    }

    private void queueAfter(long delay, PacketSource source) {
        clock.after(delay, () -> {
            queueAgain(source);
            kick();
        });
    }

    /** Gives a source another turn, unless it has migrated to another port meanwhile. */
    private void queueAgain(PacketSource source) {
        if (source.waitingAt == this) {
            waiting.addSource(source);
        }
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
        waiting.takeBack(resumed.waiting);
        if (hasWork()) {
            kick();
        }
    }
}
