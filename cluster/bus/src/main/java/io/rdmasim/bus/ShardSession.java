package io.rdmasim.bus;

import io.rdmasim.api.Time;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.formats.codec.PacketCodec;
import io.rdmasim.formats.codec.TallyCodec;
import io.rdmasim.formats.run.AppFailedException;
import io.rdmasim.proto.Progress;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.RoundMessage;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.sim.engine.Shard;
import io.rdmasim.sim.observe.AppWatch;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardBuilder;
import io.rdmasim.sim.scenario.ShardMap;
import io.rdmasim.sim.scenario.Simulation;
import io.rdmasim.sim.wire.Frame;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** One shard at work: its simulation, its inbox and all that it publishes. {@link Hub} or {@link Spoke} takes it through the rounds. */
final class ShardSession {
    /** Counted, not timed, so that a shard that is run again writes the same batches. */
    private static final int OBSERVATION_BATCH = 8192;

    final int index;
    final ShardMap map;
    final Scenario scenario;
    final Shard shard;

    private final RunTopics topics;
    private final Simulation simulation;
    private final MessageReader inbox;
    private final Publisher publisher;
    private final Runnable checkWanted;
    private final List<List<Frame>> outgoing;
    private final long[] earliestOutgoing;

    /** A message from the inbox. */
    record Received(RecordKey key, RoundMessage message) {}

    ShardSession(
            RunDefinition run,
            RunTopics topics,
            int index,
            MessageReader inbox,
            Publisher publisher,
            Runnable checkWanted) {
        this.index = index;
        this.topics = topics;
        this.inbox = inbox;
        this.publisher = publisher;
        this.checkWanted = checkWanted;
        map = run.map();
        scenario = run.file().scenario();
        simulation =
                new ShardBuilder(scenario, run.detail()).build(node -> run.map().shardOf(node) == index);
        shard = simulation.shard();
        outgoing =
                Stream.<List<Frame>>generate(ArrayList::new).limit(map.count()).toList();
        earliestOutgoing = new long[map.count()];
        Arrays.fill(earliestOutgoing, Time.NEVER);
    }

    /** Throws if the shard has been withdrawn, or cannot write. */
    void checkRunning() {
        checkWanted.run();
        publisher.check();
    }

    AppWatch apps() {
        return simulation.observer().apps();
    }

    Received receive() {
        MessageReader.Envelope envelope = inbox.await(this::checkRunning);
        return new Received(envelope.key(), inbox.parse(envelope, RoundMessage.parser()));
    }

    void accept(RoundMessage message) {
        message.getTrafficList().forEach(traffic -> inbox.decode(traffic, shard::accept));
    }

    void run(long round, long horizon) {
        shard.runUntil(horizon);
        if (simulation.observer().apps().failure() != null) {
            checkWanted.run();
            publishObservations(round, false);
            publisher.flush();
            AppFailedException.check(List.of(apps()));
        }
        shard.drainOutbox(message -> {
            int destination = map.shardOf(message.destination());
            outgoing.get(destination).add((Frame) message);
            earliestOutgoing[destination] = Math.min(earliestOutgoing[destination], message.arrival());
        });
        if (simulation.observer().pending() >= OBSERVATION_BATCH) {
            publishObservations(round, false);
        }
    }

    /** The first arrival among the packets that wait to be sent to a shard, or {@link Time#NEVER}. */
    long earliestFor(int destination) {
        return earliestOutgoing[destination];
    }

    /** Sends the message, with the packets that wait for that shard. */
    void send(int destination, long round, RoundMessage.Builder message) {
        List<Frame> packets = outgoing.get(destination);
        publisher.publish(
                topics.inbox(destination),
                destination,
                round,
                message.addAllTraffic(PacketCodec.encode(packets)).build());
        packets.clear();
        earliestOutgoing[destination] = Time.NEVER;
    }

    void reportProgress(long time, long rounds) {
        publisher.note(
                topics,
                StatusNote.newBuilder()
                        .setProgress(Progress.newBuilder().setSimulated(time).setRounds(rounds)));
    }

    void finish(long round) {
        publishObservations(round, true);
        publisher.publish(
                topics.control(), Publisher.RUNNER, round, TallyCodec.encode(simulation.tally(scenario.duration())));
    }

    private void publishObservations(long round, boolean last) {
        publisher.publish(
                topics.events(index),
                Publisher.RUNNER,
                round,
                ObservationCodec.encode(simulation.observer().drain(), last));
    }
}
