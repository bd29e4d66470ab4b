package io.rdmasim.local.replay;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.formats.codec.PacketCodec;
import io.rdmasim.formats.run.RecordedTraffic;
import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardMap;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.LinkSignal;
import io.rdmasim.sim.wire.ManagementSegment;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PacketKind;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares each packet of a recorded link with the recorded one. It reads the record only as far as it needs. */
final class PacketVerifier implements Verifier {
    private static final class Link {
        final ArrayDeque<Frame> expected = new ArrayDeque<>();
        long compared;
    }

    private final RecordedTraffic traffic;
    private final Topology topology;
    private final BitSet senders;
    private final Set<Integer> sources;
    private final boolean finished;

    /** The open inboxes, by shard. */
    private final Map<Integer, RecordedTraffic.Inbox> inboxes = new TreeMap<>();

    private final Map<Long, Link> links = new TreeMap<>();
    private @Nullable Divergence divergence;
    private long compared;

    PacketVerifier(RecordedTraffic traffic, Scenario scenario, BitSet senders, boolean finished) {
        this.traffic = traffic;
        topology = scenario.topology();
        this.senders = senders;
        this.finished = finished;
        ShardMap map = traffic.map();
        sources = senders.stream().mapToObj(map::shardOf).collect(Collectors.toSet());
        senders.stream()
                .forEach(node -> topology.cabledPorts(node).stream()
                        .map(port -> topology.peerOf(port).node())
                        .filter(peer -> map.isRecorded(topology, node, peer))
                        .forEach(peer -> open(map.shardOf(peer))));
        if (scenario.usesManagementNetwork()) {
            topology.hosts().forEach(host -> open(map.shardOf(host.id())));
        }
    }

    @Override
    public void sent(Frame frame) {
        int shard = traffic.map().shardOf(frame.destination());
        if (!traffic.map().isRecorded(topology, frame.source(), frame.destination())
                || (divergence != null && divergence.time() <= frame.sentAt)) {
            return;
        }
        Link link = link(frame.source(), frame.destination());
        while (link.expected.isEmpty() && readMore(shard, Time.NEVER)) {}
        Frame expected = link.expected.poll();
        if (expected != null && PacketCodec.encode(expected).equals(PacketCodec.encode(frame))) {
            link.compared++;
            compared++;
        } else if (expected != null || finished) {
            differ(link, expected, frame);
        }
    }

    @Override
    public boolean hasDiverged() {
        return divergence != null;
    }

    @Override
    public Optional<Divergence> conclude(long until) {
        for (int shard : inboxes.keySet()) {
            while (readMore(shard, until)) {}
        }
        for (Link link : links.values()) {
            Frame missed = link.expected.peek();
            if (missed != null && missed.sentAt < until) {
                differ(link, missed, null);
            }
        }
        return Optional.ofNullable(divergence);
    }

    @Override
    public long compared() {
        return compared;
    }

    @Override
    public void close() {
        inboxes.values().forEach(RecordedTraffic.Inbox::close);
    }

    /**
     * Reads more of a shard's inbox, and keeps the packets that were sent before {@code until}. Returns false at the
     * end of the record.
     */
    private boolean readMore(int shard, long until) {
        RecordedTraffic.Inbox inbox = requireNonNull(inboxes.get(shard));
        LinkTraffic next = inbox.next();
        if (next != null && senders.get(next.getSourceNode())) {
            inbox.decode(next).stream()
                    .filter(frame -> frame.sentAt < until)
                    .forEach(link(next.getSourceNode(), next.getDestinationNode()).expected::add);
        }
        return next != null;
    }

    private void open(int shard) {
        inboxes.computeIfAbsent(shard, unused -> traffic.inbox(shard, sources::contains));
    }

    private Link link(int source, int destination) {
        return links.computeIfAbsent((long) source << 32 | destination, unused -> new Link());
    }

    private void differ(Link link, @Nullable Frame expected, @Nullable Frame actual) {
        Frame either = requireNonNull(expected != null ? expected : actual);
        long time = Math.min(either.sentAt, actual == null ? Time.NEVER : actual.sentAt);
        if (divergence == null || time < divergence.time()) {
            divergence = new Divergence(
                    time,
                    "packet %s from %s to %s differs%n  recorded: %s%n  replayed: %s"
                            .formatted(
                                    link.compared + 1,
                                    topology.node(either.source()).name(),
                                    topology.node(either.destination()).name(),
                                    describe(expected),
                                    describe(actual)));
        }
    }

    private static String describe(@Nullable Frame frame) {
        if (frame == null) {
            return "none";
        }
        if (frame instanceof ManagementSegment) {
            return "%s at %s, fingerprint %016x".formatted(frame, Units.formatTime(frame.sentAt), frame.fingerprint());
        }
        String to = !(frame instanceof Packet packet)
                ? "%012x".formatted(frame.destinationMac)
                : "%s, QP 0x%x, PSN 0x%x, %s"
                        .formatted(
                                packet.isRoce() ? packet.route().destination() : "LID " + packet.dlid,
                                packet.destQp,
                                packet.psn,
                                packet.payload);
        return "%s at %s to %s, fingerprint %016x"
                .formatted(
                        frame.isEndToEnd()
                                ? PacketKind.of(frame)
                                : frame instanceof LinkSignal ? "a link signal" : "a control frame",
                        Units.formatTime(frame.sentAt),
                        to,
                        frame.fingerprint());
    }
}
