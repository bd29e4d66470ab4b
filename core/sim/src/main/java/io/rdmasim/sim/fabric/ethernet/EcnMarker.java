package io.rdmasim.sim.fabric.ethernet;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.event.FlowEvent;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.EcnThresholds;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.random.RandomGenerator;

/** The congestion point of DCQCN: marks the packets of one switch, and counts the marks by port and pair of hosts. */
final class EcnMarker {
    private record Flow(int port, Gid source, Gid destination) {}

    private static final class Count {
        final long since;
        long until;
        long packets;

        Count(long since) {
            this.since = since;
        }
    }

    private final Node node;
    private final EcnThresholds thresholds;
    private final RandomGenerator random;
    private final Map<Flow, Count> counts = new LinkedHashMap<>();

    EcnMarker(Node node, EcnThresholds thresholds) {
        this.node = node;
        this.thresholds = thresholds;
        random = node.random("ecn");
    }

    /** Marks a frame that leaves {@code queuedBytes} behind, by chance, if it is ECN-capable and not marked yet. */
    void consider(Frame frame, Port out, long queuedBytes) {
        double chance = thresholds.chanceAt(queuedBytes);
        if (chance > 0
                && frame instanceof Packet packet
                && packet.ecn != 0
                && packet.ecn != TrafficClass.CONGESTED
                && random.nextDouble() < chance) {
            packet.ecn = TrafficClass.CONGESTED;
            node.recorder().count(Counter.ECN_MARKED);
            Count count = counts.computeIfAbsent(
                    new Flow(
                            out.number(),
                            packet.route().source(),
                            packet.route().destination()),
                    unused -> new Count(node.now()));
            count.packets++;
            count.until = node.now();
        }
    }

    void runEnds() {
        counts.forEach((flow, count) -> node.recorder()
                .emit(new FlowEvent.Marks(
                        node.now(),
                        node.id(),
                        flow.port,
                        Addresses.inEvents(flow.source, node.topology()),
                        Addresses.inEvents(flow.destination, node.topology()),
                        count.packets,
                        count.since,
                        count.until)));
    }
}
