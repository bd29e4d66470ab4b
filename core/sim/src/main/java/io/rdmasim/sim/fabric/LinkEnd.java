package io.rdmasim.sim.fabric;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.PortState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One end of a cable: it sends, and it goes down and trains by itself. Both ends are told of a fault at the same
 * instant, so they agree without talking. Each fault that acts on it is known by a number, so faults may overlap.
 */
public final class LinkEnd {
    /** What may befall a packet. */
    public enum Mishap {
        NONE,
        LOSS,
        CORRUPTION,
        DUPLICATION,
        /** It is held back, and those behind it overtake. */
        REORDERING
    }

    /**
     * What a fault does to each frame sent. Jitter only adds.
     *
     * @param delay for every frame, or with {@link Mishap#REORDERING} the most for one that is held back
     */
    public record Impairment(int fault, long delay, long jitter, Mishap mishap, double rate) {}

    private record Outage(int fault, boolean unplugged) {}

    private final Node node;
    private final Port port;
    private final int peer;
    private final int peerPort;
    private final long latency;
    private final long training;
    private final Timer trained;
    private final List<Outage> outages = new ArrayList<>();
    /** Replaced, not changed: nearly all links share the empty list, which then stays in the cache. */
    private List<Impairment> impairments = List.of();

    private long freeAt;
    private long lastArrival;
    private long cutAt = -1;

    LinkEnd(Node node, Port port, Topology.PortRef peer, long latency, long training) {
        this.node = node;
        this.port = port;
        this.peer = peer.node();
        this.peerPort = peer.port();
        this.latency = latency;
        this.training = training;
        trained = node.hardwareClock().timer(() -> port.enter(port.trainedState()));
    }

    public long latency() {
        return latency;
    }

    /** When the last frame will have left. */
    public long freeAt() {
        return freeAt;
    }

    /** Sends the frame after those before it. This queue has no limit, so it needs no events of its own. */
    public void transmit(Frame frame) {
        long now = node.now();
        freeAt = Math.max(now, freeAt) + port.rate().timeFor(frame.wireLength());
        frame.sentAt = now;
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

    /** One of the two nodes has lost power. */
    public void darken(int fault) {
        cut(new Outage(fault, false));
    }

    /** Puts the cable back, whichever faults pulled it. */
    public void plugIn() {
        restore(Outage::unplugged);
    }

    public void impair(Impairment impairment) {
        impairments = Stream.concat(impairments.stream(), Stream.of(impairment)).toList();
    }

    /** Ends whatever this fault did. */
    public void lift(int fault) {
        impairments = impairments.stream()
                .filter(impairment -> impairment.fault != fault)
                .toList();
        restore(outage -> outage.fault == fault);
    }

    boolean wasCutSince(long time) {
        return time < cutAt;
    }

    private void cut(Outage outage) {
        outages.add(outage);
        trained.cancel();
        cutAt = node.now();
        freeAt = cutAt;
        lastArrival = cutAt;
        port.enter(PortState.DOWN);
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
            if (impairment.mishap == Mishap.NONE) {
                arrival = Time.plus(
                        arrival,
                        impairment.delay
                                + (impairment.jitter > 0 ? node.jitterStream.nextLong(impairment.jitter + 1) : 0));
            } else if (frame.isEndToEnd() && node.lossStream.nextDouble() < impairment.rate && frame.doom == null) {
                switch (impairment.mishap) {
                    case DUPLICATION -> twice = true;
                    case REORDERING -> heldBack = node.jitterStream.nextLong(impairment.delay + 1);
                    default -> frame.doom = impairment.mishap == Mishap.LOSS ? DropReason.LOSS : DropReason.CRC;
                }
            }
        }
        lastArrival = Math.max(lastArrival, arrival);
        if (twice) {
            node.recorder().count(Counter.PACKETS_COPIED);
            Frame second = frame.copy();
            second.sentAt = frame.sentAt;
            second.hops = frame.hops;
            node.send(second, peer, peerPort, lastArrival);
        }
        node.send(frame, peer, peerPort, Time.plus(lastArrival, heldBack));
    }
}
