package io.rdmasim.sim.fabric;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Digest;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.LinkSignal;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PortCounter;
import io.rdmasim.sim.wire.PortState;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.agrona.collections.Long2LongHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One end of a cable. It transmits frames, applies link faults and times link training. Both ends are normally told of
 * a fault at the same instant, so they agree on the link's state without exchanging messages. Faults are identified by
 * number, so that they can overlap.
 */
public final class LinkEnd {
    /** What a fault may do to a packet. */
    public enum PacketFault {
        NONE,
        LOSS,
        CORRUPTION,
        DUPLICATION,
        /** The packet is delayed, and later packets may overtake it. */
        REORDERING,
        /** The packet is dropped if its payload is longer than the impairment's MTU. */
        SMALL_MTU
    }

    /**
     * What a fault does to each transmitted frame. Jitter only ever adds delay.
     *
     * @param listedAs the position of the fault in the scenario
     * @param delay the delay of every frame, or with {@link PacketFault#REORDERING} the maximum delay of a reordered
     *     one
     */
    public record Impairment(
            int fault, int listedAs, long delay, long jitter, PacketFault packetFault, double rate, int mtu) {}

    private record Outage(int fault, boolean unplugged) {}

    final Credits credits;

    private final Node node;
    private final Port port;
    private final int peer;
    private final int peerPort;
    private final boolean joinsSwitches;
    private final long latency;
    private final long training;
    private final Timer trained;
    private final List<Outage> outages = new ArrayList<>(0);
    /** The impairments in force. The list is immutable, so most links share the empty list, which stays cached. */
    private List<Impairment> impairments = List.of();

    /** The action to run when the far end announces a fault, by fault number. */
    private final NavigableMap<Integer, Runnable> expected = new TreeMap<>();

    /** For each flow, the time at which its last recorded delay ends. The map is created on first use. */
    private @Nullable Long2LongHashMap delaysRecorded;

    /** A latency fault that has ended. It is kept while new packets still wait behind those that it delayed. */
    private @Nullable Impairment lingering;

    private long sentBytes;
    private long freeAt;
    private long lastArrival;
    private long cutAt = -1;

    LinkEnd(Node node, Port port, Topology.Cable cable, Fabric fabric) {
        PortRef far = cable.other(new PortRef(node.id(), port.number()));
        this.node = node;
        this.port = port;
        peer = far.node();
        peerPort = far.port();
        joinsSwitches = fabric.topology().joinsSwitches(cable);
        latency = fabric.latencyOf(cable);
        training = fabric.training();
        credits = new Credits(fabric.laneBuffer());
        trained = node.hardwareClock().timer(() -> {
            credits.reset();
            port.enter(port.trainedState());
        });
        sizeCredits();
    }

    int prefetch() {
        return (int) freeAt + (impairments.isEmpty() && credits.allow(0) ? 1 : 0);
    }

    long sentBytes() {
        return sentBytes;
    }

    public long latency() {
        return latency;
    }

    /** Returns the time at which the last queued frame will have been transmitted. */
    public long freeAt() {
        return freeAt;
    }

    /** Transmits a frame after those already queued. The caller must check that there is credit for it. */
    public void transmit(Frame frame) {
        long now = node.now();
        int bytes = frame.wireLength();
        freeAt = Math.max(now, freeAt) + port.rate().timeFor(bytes);
        port.count(PortCounter.TRANSMIT_PACKETS, 1);
        port.count(PortCounter.TRANSMIT_DATA, bytes / Integer.BYTES);
        spend(frame);
        sentBytes += bytes;
        frame.sentAt = now;
        PacketEvents.sent(node, port, frame);
        if (lingering != null && lastArrival > freeAt + latency) {
            recordDelay(frame, lastArrival - freeAt - latency, lingering);
        } else {
            lingering = null;
        }
        if (impairments.isEmpty()) {
            lastArrival = Math.max(lastArrival, freeAt + latency);
            node.send(frame, peer, peerPort, lastArrival);
        } else {
            transmitImpaired(frame);
        }
    }

    public void unplug(int fault) {
        cut(new Outage(fault, true));
    }

    /** Takes the link down because one of its two nodes has lost power. */
    public void powerOff(int fault) {
        cut(new Outage(fault, false));
    }

    /** Puts the cable back, whichever faults pulled it. */
    public void plugIn() {
        restore(Outage::unplugged);
    }

    public void impair(Impairment impairment) {
        impairments = Stream.concat(impairments.stream(), Stream.of(impairment)).toList();
        sizeCredits();
        node.creditReturned(port);
    }

    /** Sets the rate at which a link that is down will come up. It has no effect on a link that is up. */
    public void retrainAt(LinkRate rate) {
        if (port.state() == PortState.DOWN) {
            port.setRate(rate);
            sizeCredits();
        }
    }

    /** Tells the far end that a fault has begun, for faults whose start only this end can know. */
    public void announce(int fault) {
        signal(new LinkSignal(0, 0, fault));
    }

    public void whenAnnounced(int fault, Runnable action) {
        expected.put(fault, action);
    }

    /** Ends all effects of a fault on this end of the link. */
    public void lift(int fault) {
        lingering = impairments.stream()
                .filter(impairment -> impairment.fault == fault && impairment.packetFault == PacketFault.NONE)
                .findFirst()
                .orElse(lingering);
        impairments = impairments.stream()
                .filter(impairment -> impairment.fault != fault)
                .toList();
        delaysRecorded = null;
        sizeCredits();
        restore(outage -> outage.fault == fault);
    }

    /** Tells whether the link has been up ever since the frame was sent. */
    boolean carried(Frame frame) {
        return port.state() != PortState.DOWN && frame.sentAt >= cutAt;
    }

    /** Accounts for an arriving packet. Even one that will be discarded has used credit, which must be returned. */
    void received(Frame frame) {
        if (carried(frame) && frame instanceof Packet packet) {
            packet.buffered = !port.isEthernet() && packet.lane != Packet.MANAGEMENT_LANE;
            port.count(PortCounter.RECEIVE_PACKETS, frame.dropReason == null ? 1 : 0);
            port.count(PortCounter.RECEIVE_DATA, frame.dropReason == null ? frame.wireLength() / Integer.BYTES : 0);
        }
    }

    void freed(Packet packet) {
        int due = carried(packet) ? credits.freed(packet) : 0;
        if (due > 0) {
            signal(new LinkSignal(packet.lane, due, Frame.NO_FAULT));
        }
    }

    void signalled(LinkSignal signal) {
        if (signal.fault != Frame.NO_FAULT) {
            requireNonNull(expected.remove(signal.fault)).run();
        } else if (carried(signal)) {
            credits.returned(signal.lane, signal.credits);
            node.creditReturned(port);
        }
    }

    private void signal(LinkSignal signal) {
        signal.sentAt = node.now();
        node.send(signal, peer, peerPort, node.now() + latency);
    }

    private void spend(Frame frame) {
        if (frame instanceof Packet packet && !port.isEthernet()) {
            credits.spend(packet);
        }
    }

    private void sizeCredits() {
        long added = 0;
        for (Impairment impairment : impairments) {
            added = Time.plus(added, impairment.delay + impairment.jitter);
        }
        credits.size(port.rate(), latency, added);
    }

    private void cut(Outage outage) {
        if (joinsSwitches && port.state() == PortState.ACTIVE) {
            Recorder recorder = node.recorder();
            recorder.emit(new EvidenceEvent.LinkLost(recorder.now(), recorder.node()));
        }
        outages.add(outage);
        trained.cancel();
        cutAt = node.now();
        freeAt = cutAt;
        lastArrival = cutAt;
        credits.reset();
        port.enter(PortState.DOWN);
        node.creditReturned(port);
    }

    private void restore(Predicate<Outage> ended) {
        if (outages.removeIf(ended) && outages.isEmpty()) {
            trained.arm(training);
        }
    }

    private void transmitImpaired(Frame frame) {
        long arrival = freeAt + latency;
        long heldBack = 0;
        boolean twice = false;
        for (Impairment impairment : impairments) {
            if (impairment.packetFault == PacketFault.NONE) {
                long added = impairment.delay
                        + (impairment.jitter > 0 ? node.jitterStream.nextLong(impairment.jitter + 1) : 0);
                arrival = Time.plus(arrival, added);
                recordDelay(frame, added, impairment);
            } else if (impairment.packetFault == PacketFault.SMALL_MTU) {
                if (frame.dropReason == null
                        && frame instanceof Packet packet
                        && packet.payload.length() > impairment.mtu) {
                    frame.dropReason = DropReason.TOO_LONG;
                    frame.dropFault = impairment.listedAs;
                }
            } else if (frame.isEndToEnd()
                    && node.lossStream.nextDouble() < impairment.rate
                    && frame.dropReason == null) {
                switch (impairment.packetFault) {
                    case DUPLICATION -> {
                        twice = true;
                        PacketEvents.duplicated(node, port, frame, impairment.listedAs);
                    }
                    case REORDERING -> {
                        heldBack = node.jitterStream.nextLong(impairment.delay + 1);
                        PacketEvents.delayed(node, port, frame, heldBack, impairment.listedAs);
                    }
                    default -> {
                        frame.dropReason =
                                impairment.packetFault == PacketFault.LOSS ? DropReason.LOSS : DropReason.CRC;
                        frame.dropFault = impairment.listedAs;
                    }
                }
            }
        }
        lastArrival = Math.max(lastArrival, arrival);
        if (twice) {
            node.recorder().count(Counter.PACKETS_COPIED);
            Frame second = frame.copy();
            second.sentAt = frame.sentAt;
            second.hops = frame.hops;
            spend(second);
            node.send(second, peer, peerPort, lastArrival);
        }
        node.send(frame, peer, peerPort, Time.plus(lastArrival, heldBack));
    }

    /**
     * Emits an event for a delayed packet. Overlapping delays hold a flow up only once, so no further event is emitted
     * for the flow until this delay has passed.
     */
    private void recordDelay(Frame frame, long added, Impairment impairment) {
        if (!frame.isEndToEnd()) {
            return;
        }
        if (delaysRecorded == null) {
            delaysRecorded = new Long2LongHashMap(-1);
        }
        long flow = Digest.fold(PacketEvents.flowOf(node, frame), impairment.fault);
        if (node.now() >= delaysRecorded.get(flow)) {
            delaysRecorded.put(flow, node.now() + added);
            PacketEvents.delayed(node, port, frame, added, impairment.listedAs);
        }
    }

    public int portNumber() {
        return port.number();
    }
}
