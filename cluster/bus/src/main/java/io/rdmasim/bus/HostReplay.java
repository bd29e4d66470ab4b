package io.rdmasim.bus;

import io.rdmasim.formats.Units;
import io.rdmasim.formats.codec.PacketCodec;
import io.rdmasim.formats.run.AppFailedException;
import io.rdmasim.formats.run.Watchdog;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.proto.RoundMessage;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.observe.Observation;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardBuilder;
import io.rdmasim.sim.scenario.Simulation;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.LinkSignal;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.PacketKind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs one host again, alone, on the input that the topics recorded, and compares what it sends with what they recorded. */
public final class HostReplay {
    /**
     * How a replay came out.
     *
     * @param digestChecked whether it ran to the end of a finished run, so that the host's events were compared too
     * @param divergence the first difference, or null
     */
    public record Verdict(
            long until,
            int received,
            int sent,
            boolean digestChecked,
            @Nullable String divergence) {}

    private final RecordedRun run;
    private final Scenario scenario;
    private final int host;
    private final int shard;
    private final List<Frame> inputs = new ArrayList<>();
    private final List<Frame> recorded = new ArrayList<>();
    private long ranUntil;

    private HostReplay(RecordedRun run, Supplier<AppClasses> classes, int host) {
        this.run = run;
        this.host = host;
        scenario = run.scenarioToExecute(classes);
        shard = run.map().shardOf(host);
    }

    /** Stops at {@code limit}, or where the record does. {@code capture} takes the packets that the host sends. */
    public static Verdict replay(
            RecordedRun run,
            Supplier<AppClasses> classes,
            int host,
            long limit,
            Consumer<Observation.Capture> capture) {
        HostReplay replay = new HostReplay(run, classes, host);
        replay.load();
        return replay.execute(Math.min(limit, replay.ranUntil), capture);
    }

    /** The hub's inbox comes first: it says how far the host ran, and the others then hold at least that much. */
    private void load() {
        Topology topology = scenario.topology();
        IntStream peers = topology.cabledPorts(host).stream()
                .mapToInt(port -> run.map().shardOf(topology.peerOf(port).node()));
        IntStream.concat(IntStream.of(Hub.SHARD, shard), peers).distinct().forEachOrdered(this::read);
        if (run.digestOf(host) != null && ranUntil < scenario.duration()) {
            throw new InfrastructureException(
                    "the run finished, but its packets topic ends at " + Units.formatTime(ranUntil));
        }
    }

    private void read(int inboxOf) {
        try (MessageReader inbox = run.inbox(inboxOf)) {
            for (MessageReader.Envelope envelope = inbox.nextStored();
                    envelope != null;
                    envelope = inbox.nextStored()) {
                if (inboxOf != shard && envelope.key().getSource() != shard) {
                    continue;
                }
                RoundMessage message = inbox.parse(envelope, RoundMessage.parser());
                ranUntil = Math.max(ranUntil, message.getReport().getRanUntil());
                for (LinkTraffic traffic : message.getTrafficList()) {
                    if (traffic.getDestinationNode() == host) {
                        inbox.decode(traffic, inputs::add);
                    } else if (traffic.getSourceNode() == host) {
                        inbox.decode(traffic, recorded::add);
                    }
                }
            }
        }
    }

    private Verdict execute(long until, Consumer<Observation.Capture> capture) {
        BitSet self = new BitSet();
        self.set(host);
        Simulation simulation = new ShardBuilder(scenario, new Detail(new BitSet(), self)).build(self::get);
        inputs.removeIf(packet -> packet.arrival() >= until);
        inputs.forEach(simulation.shard()::accept);
        Watchdog watchdog = new Watchdog();
        Watchdog.Post post = watchdog.watch(simulation.observer().apps());
        watchdog.supervise(() -> {
            post.enter();
            simulation.shard().runUntil(until);
            return simulation;
        });
        for (Observation observation : simulation.observer().drain()) {
            if (observation instanceof Observation.Capture frame) {
                capture.accept(frame);
            }
        }

        AppFailedException.check(List.of(simulation.observer().apps()));
        List<Frame> sent = new ArrayList<>();
        simulation.shard().drainOutbox(message -> sent.add((Frame) message));
        recorded.removeIf(packet -> packet.sentAt >= until);
        recorded.sort(Comparator.comparingLong(Frame::sequence));
        String divergence = firstDifference(sent);
        Long digest = until == scenario.duration() ? run.digestOf(host) : null;
        if (divergence == null
                && digest != null
                && !digest.equals(simulation.tally(until).digests().get(host))) {
            divergence =
                    "it sent the recorded packets, but its digest differs: its events or its input are not those of the run";
        }
        return new Verdict(until, inputs.size(), sent.size(), digest != null, divergence);
    }

    private @Nullable String firstDifference(List<Frame> sent) {
        for (int i = 0; i < Math.max(sent.size(), recorded.size()); i++) {
            if (i >= sent.size()
                    || i >= recorded.size()
                    || sent.get(i).destination() != recorded.get(i).destination()
                    || !PacketCodec.encode(sent.get(i)).equals(PacketCodec.encode(recorded.get(i)))) {
                return "packet %s differs%n  recorded: %s%n  replayed: %s"
                        .formatted(i + 1, describe(recorded, i), describe(sent, i));
            }
        }
        return null;
    }

    private static String describe(List<Frame> packets, int index) {
        if (index >= packets.size()) {
            return "none";
        }
        Frame frame = packets.get(index);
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
                                : frame instanceof LinkSignal ? "a link signal" : "igmp",
                        Units.formatTime(frame.sentAt),
                        to,
                        frame.fingerprint());
    }
}
