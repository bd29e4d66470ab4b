package io.rdmasim.runtime.rounds;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import io.rdmasim.api.Time;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.formats.codec.PacketCodec;
import io.rdmasim.formats.codec.SampleCodec;
import io.rdmasim.formats.codec.TallyCodec;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.proto.Amendment;
import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.RoundMessage;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.proto.TallyRecord;
import io.rdmasim.runtime.ShardRunner;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import io.rdmasim.sim.engine.Message;
import io.rdmasim.sim.scenario.Fault;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardMap;
import io.rdmasim.sim.wire.Frame;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One shard's part in the rounds: its inbox, and all that it publishes. {@link Hub} or {@link Spoke} decides its turns. */
public final class ShardSession {
    /**
     * Observations are published when this many are pending. A count is used instead of a timer, so that a shard that
     * is run again writes the same batches.
     */
    private static final int OBSERVATION_BATCH = 8192;

    /** A message from the inbox. */
    record Received(RecordKey key, RoundMessage message) {}

    /** A listener that is called after each round of the shard. */
    public interface RoundListener {
        void roundEnded(long time, boolean last);
    }

    final int index;
    final ShardMap map;
    final Scenario scenario;
    final Schedule schedule;
    private final ScenarioFile file;
    private final ShardRunner runner;
    private final ShardLog log;
    private final RoundListener listener;
    private final Reassembler inbox;
    private final Outbox outbox;
    private final TurnMeter meter;
    private final List<OutgoingTraffic> outgoing;

    /** The packets that have come for the shard's next turn. */
    private final List<LinkTraffic> incoming = new ArrayList<>();

    /** This lock is held while the nodes change, so that other threads inspect them only between rounds. */
    private final ReentrantLock busy = new ReentrantLock(true);

    /** {@code runner} holds the nodes that {@code map} gives to shard number {@code index}, and has not run yet. */
    public ShardSession(
            ScenarioFile file, ShardMap map, int index, ShardRunner runner, ShardLog log, RoundListener listener) {
        this.file = file;
        this.map = map;
        this.index = index;
        this.runner = runner;
        this.log = log;
        this.listener = listener;
        scenario = file.scenario();
        inbox = new Reassembler(log.nameOf(Partition.inbox(index)));
        outbox = new Outbox(log, index);
        schedule = Schedule.of(scenario.topology(), map);
        meter = new TurnMeter(log, index);
        outgoing = Stream.generate(OutgoingTraffic::new).limit(map.count()).toList();
        if (index != Parties.HUB
                && scenario.topology().hosts().stream().anyMatch(host -> map.shardOf(host.id()) == index)) {
            runner.simulation().shard().tap(this::copyIfInternal);
        }
    }

    /** Takes the shard from its first round to its last. {@code pace} is in simulated seconds per second; 0 sets no limit. */
    public void runRounds(double pace) {
        if (index == Parties.HUB) {
            new Hub(this, pace).run();
        } else {
            new Spoke(this).run();
        }
    }

    /** Another thread may look at the nodes while it holds this lock. */
    public Lock betweenRounds() {
        return busy;
    }

    long nextTime() {
        return runner.nextTime();
    }

    /** Waits for the next whole message. */
    ShardLog.Entry await() {
        return requireNonNull(assemble(log::await));
    }

    /** Returns the next whole message, or null if no record arrives within {@code wait}. */
    ShardLog.@Nullable Entry poll(Duration wait) {
        return assemble(() -> log.poll(wait));
    }

    Received parse(ShardLog.Entry message) {
        if (message.key().getSource() < 0 || message.key().getSource() >= map.count()) {
            throw new DamagedLogException(log.nameOf(Partition.inbox(index))
                    + " is damaged: it has a record from shard " + message.key().getSource());
        }
        return new Received(message.key(), parse(message, RoundMessage.parser()));
    }

    <T> T parse(ShardLog.Entry message, Parser<T> parser) {
        try {
            return parser.parseFrom(message.value());
        } catch (InvalidProtocolBufferException e) {
            throw log.damaged(e);
        }
    }

    /** Keeps a message's packets for the shard's next turn. */
    void accept(RoundMessage message) {
        incoming.addAll(message.getTrafficList());
    }

    /** Moves the end of a run that has been stopped early. The shard must not have run its last picosecond yet. */
    void endAt(long end) {
        changing(() -> runner.simulation().endAt(end));
    }

    void addFault(String yaml) {
        Fault fault = file.fault(yaml, 0);
        changing(() -> runner.inject(fault));
    }

    void run(long round, long horizon, boolean tick) {
        meter.run(schedule.stageOf(round, index), () -> advance(horizon));
        if (runner.hasFailedApp()) {
            log.checkWanted();
            publishObservations(round, horizon, false);
            log.flush();
            ShardRunner.checkApps(List.of(runner));
        }
        if (tick || runner.pendingObservations() >= OBSERVATION_BATCH) {
            publishObservations(round, horizon, false);
        }
        listener.roundEnded(horizon, false);
    }

    /** The first arrival among the packets that wait to be sent to a shard, or {@link Time#NEVER}. */
    long earliestFor(int destination) {
        return outgoing.get(destination).earliest();
    }

    /** Sends the message, with the packets that wait for that shard. */
    void send(int destination, long round, RoundMessage.Builder message) {
        outbox.publish(
                Partition.inbox(destination),
                destination,
                round,
                outgoing.get(destination).moveTo(message));
    }

    /** Publishes an amendment and flushes it, so that it is stored before any packet that results from it. */
    void amend(long round, Amendment.Builder amendment) {
        outbox.publish(Partition.CONTROL, Parties.AMENDMENTS, round, amendment.build());
        log.flush();
    }

    void note(StatusNote.Builder note) {
        log.note(note);
    }

    /**
     * Publishes the shard's result. A result implies that the packets and events are complete, so those are flushed
     * first.
     */
    void finish(long round, long end) {
        listener.roundEnded(end, true);
        publishObservations(round, end, true);
        TallyRecord result = meter.get(schedule.stageOf(round, index), () -> TallyCodec.encode(runner.tally(end)));
        meter.publish();
        log.flush();
        outbox.publish(Partition.CONTROL, Parties.RUNNER, round, result);
    }

    private ShardLog.@Nullable Entry assemble(Supplier<ShardLog.@Nullable Entry> records) {
        for (ShardLog.Entry record = records.get(); record != null; record = records.get()) {
            ByteString message = inbox.add(record.key(), record.value());
            if (message != null) {
                return new ShardLog.Entry(record.key(), message);
            }
        }
        return null;
    }

    private void advance(long horizon) {
        changing(() -> {
            try {
                for (LinkTraffic traffic : incoming) {
                    PacketCodec.decode(traffic, runner::accept);
                }
            } catch (InvalidProtocolBufferException e) {
                throw new DamagedLogException(log.nameOf(Partition.inbox(index)) + " is damaged: " + e.getMessage());
            }
            incoming.clear();
            runner.runUntil(horizon);
        });
        runner.drainOutbox(
                message -> outgoing.get(map.shardOf(message.destination())).add((Frame) message));
        outgoing.forEach(OutgoingTraffic::pack);
    }

    /** Replay needs what the hosts exchange within this shard too. That goes to the shard's own inbox. */
    private void copyIfInternal(Message message) {
        if (map.shardOf(message.destination()) == index
                && map.isRecorded(scenario.topology(), message.source(), message.destination())) {
            outgoing.get(index).add((Frame) message);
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

    private void publishObservations(long round, long until, boolean last) {
        ObservationBatch batch = meter.get(
                schedule.stageOf(round, index),
                () -> ObservationCodec.encode(runner.drainObservations(), last).toBuilder()
                        .setUntil(until)
                        .setSamples(SampleCodec.encode(runner.drainSamples()))
                        .build());
        outbox.publish(Partition.events(index), Parties.RUNNER, round, batch);
    }
}
