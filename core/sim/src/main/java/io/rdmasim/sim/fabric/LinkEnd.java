package io.rdmasim.sim.fabric;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.wire.Packet;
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
    /** What a fault does to each packet sent. Jitter only adds. */
    public record Impairment(int fault, long delay, long jitter, double lossRate) {}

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
        trained = node.hardwareClock().timer(() -> port.enter(PortState.INITIALIZE));
    }

    /** Sends the packet after those before it. The queue has no limit, so it needs no events of its own. */
    public void transmit(Packet packet) {
        long now = node.now();
        freeAt = Math.max(now, freeAt) + port.rate().timeFor(packet.wireLength());
        long arrival = impairments.isEmpty() ? freeAt + latency : Time.plus(freeAt + latency, applyImpairments(packet));
        lastArrival = Math.max(lastArrival, arrival);
        packet.sentAt = now;
        node.send(packet, peer, peerPort, lastArrival);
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

    /** Returns the added delay. */
    private long applyImpairments(Packet packet) {
        long delay = 0;
        for (int i = 0; i < impairments.size(); i++) {
            Impairment impairment = impairments.get(i);
            long jitter = impairment.jitter > 0 ? node.jitterStream.nextLong(impairment.jitter + 1) : 0;
            delay = Time.plus(delay, impairment.delay + jitter);
            if (impairment.lossRate > 0 && node.lossStream.nextDouble() < impairment.lossRate && packet.doom == null) {
                packet.doom = DropReason.LOSS;
            }
        }
        return delay;
    }
}
