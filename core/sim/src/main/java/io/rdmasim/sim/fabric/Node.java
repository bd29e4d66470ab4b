package io.rdmasim.sim.fabric;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Entity;
import io.rdmasim.sim.engine.Message;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.LinkSignal;
import io.rdmasim.sim.wire.ManagementSegment;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PortCounter;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The base class of adapters and switches. It holds their ports, their power state and their event recorder. */
public abstract class Node extends Entity {
    final RandomGenerator lossStream = random("link-loss");
    final RandomGenerator jitterStream = random("link-jitter");

    final Links links;

    private final Topology topology;
    private final Topology.NodeSpec spec;
    private final Recorder recorder;
    private final Clock hardwareClock = new Clock(this, "hardware");
    private final int firstRow;
    private final int portCount;
    private long sentBytes;

    private Clock firmwareClock = new Clock(this, "firmware");

    /** The number of power faults in force. Faults may overlap, and power returns when the last one ends. */
    private int powerCuts;

    /**
     * Creates a node. {@code leader} is the first adapter of its machine, or null for that adapter and for a switch.
     */
    protected Node(int id, FabricShard part, @Nullable Node leader) {
        super(
                id,
                part.shard,
                part.seed,
                part.fabric().lookaheadOf(id),
                part.fabric().topology().portsOfMachine(id),
                leader);
        topology = part.fabric().topology();
        spec = topology.node(id);
        recorder = new Recorder(this, part.observer);
        links = part.links;
        portCount = spec.portCount();
        firstRow = links.table.takeRows(portCount + 1);
        for (int number = 0; number <= portCount; number++) {
            links.table.enter(rowOf(number), new Port(this, part, number));
        }
    }

    /** Takes a frame that one of the ports accepted. */
    protected abstract void received(Frame frame, Port port);

    /** Takes a segment from the management network, which only machines are on. */
    protected void received(ManagementSegment segment) {}

    /** Called when a port's state or LIDs have changed. */
    protected abstract void portChanged(Port port);

    /** Discards the state that does not survive a power loss. */
    protected abstract void powerLost();

    protected abstract void powerRestored();

    /** Called when a lane of the port may have credit again. Only InfiniBand has credits. */
    protected void creditReturned(int port) {}

    /** Records what is still waiting, in the run's last instant. It changes nothing that the simulation depends on. */
    public void runEnds() {
        if (SlowLinks.isMixed(this)) {
            ports().forEach(Port::recordIfSlow);
        }
    }

    public final Topology topology() {
        return topology;
    }

    public final Topology.NodeSpec spec() {
        return spec;
    }

    public final Recorder recorder() {
        return recorder;
    }

    public final boolean hasPort(int number) {
        return number >= 1 && number <= portCount;
    }

    public final Port port(int number) {
        return links.table.portOf(rowOf(Objects.checkIndex(number, portCount + 1)));
    }

    /** Returns all ports, beginning with port 0. */
    final Stream<Port> ports() {
        return IntStream.rangeClosed(0, portCount).mapToObj(this::port);
    }

    /** Returns a port's row in the {@link LinkTable}. */
    final int rowOf(int port) {
        return firstRow + port;
    }

    final void countSent(int bytes) {
        sentBytes += bytes;
    }

    /** Returns the bytes sent by all ports. Unlike the port counters, this total survives a power loss. */
    public final long sentBytes() {
        return sentBytes;
    }

    /** Returns the clock that never stops, for timers that survive a power loss, such as link training. */
    public final Clock hardwareClock() {
        return hardwareClock;
    }

    /** Returns the firmware's clock. A power loss stops it and replaces it with a new one. */
    public final Clock firmwareClock() {
        return firmwareClock;
    }

    public final boolean hasPower() {
        return powerCuts == 0;
    }

    /** Cuts the power. The caller must take the node's links down, at both ends. */
    public final void powerOff() {
        if (powerCuts++ == 0) {
            firmwareClock.stop();
            firmwareClock = new Clock(this, "firmware");
            powerLost();
        }
    }

    public final void powerOn() {
        if (--powerCuts == 0) {
            powerRestored();
        }
    }

    /** Drops a frame and, where the reason calls for it, counts a relay error or a transmit discard at the port. */
    public final void drop(Frame frame, Port port, DropReason reason) {
        switch (reason) {
            case NO_ROUTE, NO_LANE -> port.count(PortCounter.RELAY_ERRORS, 1);
            case LINK_DOWN, PORT_INACTIVE, HEAD_OF_QUEUE -> port.count(PortCounter.TRANSMIT_DISCARDS, 1);
            default -> {}
        }
        discard(frame, port, reason);
    }

    /** Frees the receive buffer space that a packet holds, if it holds any. */
    protected final void release(Packet packet) {
        if (packet.buffered) {
            packet.buffered = false;
            links.freed(this, packet);
        }
    }

    /** Copies a packet, and counts the copy so that the packet counters still balance. */
    public final Packet copyOf(Packet packet) {
        recorder.count(Counter.PACKETS_COPIED);
        return packet.copy();
    }

    @Override
    protected final void receive(Message message) {
        if (message instanceof ManagementSegment segment) {
            recorder.witness(segment.routingFingerprint());
            received(segment);
            return;
        }
        Frame frame = (Frame) message;
        recorder.witness(frame.routingFingerprint() + frame.port());
        if (frame instanceof LinkSignal signal) {
            links.signalled(this, signal);
            return;
        }
        Port port = port(frame.port());
        DropReason refusal = links.receive(rowOf(frame.port()), frame);
        if (refusal == null) {
            PacketEvents.received(this, frame.port(), frame);
            received(frame, port);
        } else {
            port.count(PortCounter.RECEIVE_ERRORS, refusal == DropReason.CRC || refusal == DropReason.TOO_LONG ? 1 : 0);
            discard(frame, port, refusal);
        }
    }

    private void discard(Frame frame, Port port, DropReason reason) {
        if (frame instanceof Packet packet) {
            release(packet);
        }
        if (frame.isEndToEnd()) {
            recorder.observer().dropped(reason);
            PacketEvents.dropped(this, port, frame, reason);
        }
    }
}
