package io.rdmasim.sim.fabric;

import static io.rdmasim.sim.fabric.LinkTable.CUT_AT;
import static io.rdmasim.sim.fabric.LinkTable.FREE_AT;
import static io.rdmasim.sim.fabric.LinkTable.IMPAIRED;
import static io.rdmasim.sim.fabric.LinkTable.LAST_ARRIVAL;
import static io.rdmasim.sim.fabric.LinkTable.LATENCY;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Digest;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.LinkSignal;
import io.rdmasim.sim.wire.Packet;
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
 * One end of a cable. It applies link faults and times link training. Both ends are normally told of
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

    private final Node node;
    private final Port port;
    private final int row;
    private final Links links;
    private final LinkTable table;
    private final boolean joinsSwitches;
    private final long training;
    private final Timer trained;
    private final List<Outage> outages = new ArrayList<>(0);

    private List<Impairment> impairments = List.of();

    /** The action to run when the far end announces a fault, by fault number. */
    private final NavigableMap<Integer, Runnable> expected = new TreeMap<>();

    /** For each flow, the time at which its last recorded delay ends. The map is created on first use. */
    private @Nullable Long2LongHashMap delaysRecorded;

    /** A latency fault that has ended. It is kept while new packets still wait behind those that it delayed. */
    private @Nullable Impairment lingering;

    LinkEnd(Node node, Port port, Topology.Cable cable, Fabric fabric) {
        this.node = node;
        this.port = port;
        row = port.row();
        links = node.links;
        table = links.table;
        joinsSwitches = fabric.topology().joinsSwitches(cable);
        training = fabric.training();
        trained = node.hardwareClock().timer(() -> {
            links.credits.reset(row);
            port.enter(port.trainedState());
        });
    }

    public long latency() {
        return table.get(row, LATENCY);
    }

    /** Returns the time at which the last queued frame will have been transmitted. */
    public long freeAt() {
        return table.get(row, FREE_AT);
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
        table.mark(row, IMPAIRED, true);
        sizeCredits();
        node.creditReturned(port.number());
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
        links.signal(node, row, new LinkSignal(0, 0, fault));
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

    void announced(int fault) {
        requireNonNull(expected.remove(fault)).run();
    }

    /** Sends a frame that would arrive at {@code due} if no fault had touched the link. */
    void transmitImpaired(Frame frame, long due) {
        long behindDelayed = table.get(row, LAST_ARRIVAL) - due;
        if (lingering != null && behindDelayed > 0) {
            recordDelay(frame, behindDelayed, lingering);
        } else {
            lingering = null;
            table.mark(row, IMPAIRED, !impairments.isEmpty());
        }
        applyImpairments(frame, due);
    }

    private void sizeCredits() {
        long added = 0;
        for (Impairment impairment : impairments) {
            added = Time.plus(added, impairment.delay + impairment.jitter);
        }
        links.credits.size(row, port.rate(), added);
    }

    private void cut(Outage outage) {
        if (joinsSwitches && port.state() == PortState.ACTIVE) {
            Recorder recorder = node.recorder();
            recorder.emit(new EvidenceEvent.LinkLost(recorder.now(), recorder.node()));
        }
        outages.add(outage);
        trained.cancel();
        table.set(row, CUT_AT, node.now());
        table.set(row, FREE_AT, node.now());
        table.set(row, LAST_ARRIVAL, node.now());
        links.credits.reset(row);
        port.enter(PortState.DOWN);
        node.creditReturned(port.number());
    }

    private void restore(Predicate<Outage> ended) {
        if (outages.removeIf(ended) && outages.isEmpty()) {
            trained.arm(training);
        }
    }

    private void applyImpairments(Frame frame, long due) {
        long arrival = due;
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
        arrival = links.inOrder(row, arrival);
        if (twice) {
            node.recorder().count(Counter.PACKETS_COPIED);
            Frame second = frame.copy();
            second.sentAt = frame.sentAt;
            second.hops = frame.hops;
            links.spend(row, second);
            links.send(node, row, second, arrival);
        }
        links.send(node, row, frame, Time.plus(arrival, heldBack));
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
