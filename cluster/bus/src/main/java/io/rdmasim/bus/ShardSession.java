package io.rdmasim.bus;

import io.rdmasim.api.Time;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.formats.codec.PacketCodec;
import io.rdmasim.formats.codec.TallyCodec;
import io.rdmasim.formats.run.AppFailedException;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.proto.Amendment;
import io.rdmasim.proto.LiveCommand;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.RoundMessage;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.observe.AppWatch;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardBuilder;
import io.rdmasim.sim.scenario.ShardMap;
import io.rdmasim.sim.scenario.Simulation;
import io.rdmasim.sim.wire.Frame;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One shard at work: its simulation, its inbox and all that it publishes. {@link Hub} or {@link Spoke} takes it through the rounds. */
final class ShardSession {
    /** Counted, not timed, so that a shard that is run again writes the same batches. */
    private static final int OBSERVATION_BATCH = 8192;

    private static final int SECONDS_TO_LOOK = 20;

    /** A message from the inbox. */
    record Received(RecordKey key, RoundMessage message) {}

    /** {@code checkWanted} throws if the shard is to be given up. */
    record Channels(RunTopics topics, MessageReader inbox, Publisher publisher, Runnable checkWanted) {}

    final int index;
    final ShardMap map;
    final Scenario scenario;
    final ShardGauge gauge;

    private final ScenarioFile file;
    private final Simulation simulation;
    private final Shard shard;
    private final Channels channels;
    private final LongAdder waited;
    private final List<List<Frame>> outgoing;
    private final long[] earliestOutgoing;

    /** Held while the nodes change, so that they are looked at only between rounds. */
    private final ReentrantLock busy = new ReentrantLock(true);

    ShardSession(RunDefinition run, int index, Channels channels, ServiceCounters counters) {
        this.index = index;
        this.channels = channels;
        map = run.map();
        file = run.file();
        scenario = file.scenario();
        simulation =
                new ShardBuilder(scenario, run.detail()).build(node -> run.map().shardOf(node) == index);
        shard = simulation.shard();
        gauge = new ShardGauge(index, simulation, counters);
        waited = counters.adder(ServiceCounters.WAITED_NS);
        outgoing =
                Stream.<List<Frame>>generate(ArrayList::new).limit(map.count()).toList();
        earliestOutgoing = new long[map.count()];
        Arrays.fill(earliestOutgoing, Time.NEVER);
    }

    AppWatch apps() {
        return simulation.observer().apps();
    }

    long nextTime() {
        return shard.nextTime();
    }

    MessageReader.Envelope await() {
        long since = System.nanoTime();
        MessageReader.Envelope envelope = channels.inbox.await(this::checkRunning);
        waited.add(System.nanoTime() - since);
        return envelope;
    }

    MessageReader.@Nullable Envelope poll(Duration wait) {
        checkRunning();
        return channels.inbox.poll(wait);
    }

    Received parse(MessageReader.Envelope envelope) {
        if (envelope.key().getSource() < 0 || envelope.key().getSource() >= map.count()) {
            throw new InfrastructureException(channels.topics.inbox(index) + " is damaged: it has a record from shard "
                    + envelope.key().getSource());
        }
        return new Received(envelope.key(), channels.inbox.parse(envelope, RoundMessage.parser()));
    }

    LiveCommand parseCommand(MessageReader.Envelope envelope) {
        return channels.inbox.parse(envelope, LiveCommand.parser());
    }

    void accept(RoundMessage message) {
        changing(() -> message.getTrafficList().forEach(traffic -> channels.inbox.decode(traffic, shard::accept)));
    }

    void addFault(String yaml) {
        Fault fault = file.fault(yaml, 0);
        changing(() -> simulation.faults().schedule(fault));
    }

    void run(long round, long horizon, boolean tick) {
        changing(() -> shard.runUntil(horizon));
        if (apps().failure() != null) {
            channels.checkWanted.run();
            publishObservations(round, horizon, false);
            channels.publisher.flush();
            AppFailedException.check(List.of(apps()));
        }
        shard.drainOutbox(message -> {
            int destination = map.shardOf(message.destination());
            outgoing.get(destination).add((Frame) message);
            earliestOutgoing[destination] = Math.min(earliestOutgoing[destination], message.arrival());
        });
        if (tick || simulation.observer().pending() >= OBSERVATION_BATCH) {
            publishObservations(round, horizon, false);
        }
        measure(horizon, false);
    }

    /** The first arrival among the packets that wait to be sent to a shard, or {@link Time#NEVER}. */
    long earliestFor(int destination) {
        return earliestOutgoing[destination];
    }

    /** Sends the message, with the packets that wait for that shard. */
    void send(int destination, long round, RoundMessage.Builder message) {
        List<Frame> packets = outgoing.get(destination);
        channels.publisher.publish(
                channels.topics.inbox(destination),
                destination,
                round,
                message.addAllTraffic(PacketCodec.encode(packets)).build());
        packets.clear();
        earliestOutgoing[destination] = Time.NEVER;
    }

    /** It is on record before any packet that follows from it. */
    void amend(long round, Amendment.Builder amendment) {
        channels.publisher.publish(channels.topics.control(), Amendments.DESTINATION, round, amendment.build());
        channels.publisher.flush();
    }

    void note(StatusNote.Builder note) {
        channels.publisher.note(channels.topics, note);
    }

    /** A shard's result vouches for its packets and events, so it must not overtake them. */
    void finish(long round, long end) {
        measure(end, true);
        publishObservations(round, end, true);
        channels.publisher.flush();
        channels.publisher.publish(
                channels.topics.control(), Publisher.RUNNER, round, TallyCodec.encode(simulation.tally(end)));
    }

    /** From any thread. */
    <T> T inspect(BiFunction<Simulation, Scenario, T> look) {
        try {
            if (!busy.tryLock(SECONDS_TO_LOOK, TimeUnit.SECONDS)) {
                throw new InfrastructureException(
                        "shard " + index + " has been in one round for " + SECONDS_TO_LOOK + " s");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InfrastructureException("interrupted while waiting for a round to end");
        }
        try {
            return look.apply(simulation, scenario);
        } finally {
            busy.unlock();
        }
    }

    private void changing(Runnable step) {
        busy.lock();
        try {
            step.run();
        } finally {
            busy.unlock();
        }
    }

    private void checkRunning() {
        channels.checkWanted.run();
        channels.publisher.check();
    }

    private void measure(long time, boolean last) {
        gauge.roundEnded(time, last)
                .ifPresent(load -> note(StatusNote.newBuilder().setLoad(load)));
    }

    private void publishObservations(long round, long until, boolean last) {
        ObservationBatch batch = ObservationCodec.encode(simulation.observer().drain(), last);
        channels.publisher.publish(
                channels.topics.events(index),
                Publisher.RUNNER,
                round,
                batch.toBuilder().setUntil(until).build());
    }
}
