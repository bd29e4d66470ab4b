package io.rdmasim.bus;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.formats.codec.TallyCodec;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.RunSpec;
import io.rdmasim.proto.TallyRecord;
import io.rdmasim.sim.observe.Observation;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardMap;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A run as its topics hold it at this moment. */
public final class RecordedRun {
    private final Bus bus;
    private final RunTopics topics;
    private final RunSpec spec;
    private final RunDefinition definition;
    private final NavigableMap<Integer, Tally> tallies = new TreeMap<>();

    RecordedRun(Bus bus, RunTopics topics) {
        this.bus = bus;
        this.topics = topics;
        try (MessageReader control = new MessageReader(bus, topics.control())) {
            MessageReader.Envelope first = control.nextStored();
            if (first == null) {
                throw new InfrastructureException(topics.control() + " is empty: the run was never started");
            }
            spec = control.parse(first, RunSpec.parser());
            definition = RunDefinition.toRead(spec);
            for (MessageReader.Envelope result = control.nextStored(); result != null; result = control.nextStored()) {
                tallies.put(result.key().getSource(), TallyCodec.decode(control.parse(result, TallyRecord.parser())));
            }
        }
    }

    public static RecordedRun open(Bus bus, String runId) {
        List<String> known = RunTopics.runIds(bus);
        if (!known.contains(runId)) {
            throw new BadInputException(
                    bus.address(), "the broker holds no run '" + runId + "'" + Spelling.hint(runId, known));
        }
        return new RecordedRun(bus, new RunTopics(runId));
    }

    public ScenarioFile file() {
        return definition.file();
    }

    public boolean isFinished() {
        return tallies.size() == definition.map().count();
    }

    /** Only for a finished run. */
    public Tally total() {
        if (!isFinished()) {
            throw new InfrastructureException("%s holds the results of only %s of %s shards"
                    .formatted(
                            topics.control(), tallies.size(), definition.map().count()));
        }
        Tally total = new Tally();
        tallies.values().forEach(total::merge);
        return total;
    }

    public RunStatus status() {
        RunStatus status = new RunStatus();
        try (PartitionReader notes = new PartitionReader(bus, topics.status())) {
            for (ConsumerRecord<byte[], byte[]> record = notes.nextStored();
                    record != null;
                    record = notes.nextStored()) {
                status.add(record, notes);
            }
        }
        return status;
    }

    /** Merges the shards' observations into one timeline. */
    public void observations(Consumer<Observation> taker) {
        List<ShardTimeline> timelines = IntStream.range(0, definition.map().count())
                .mapToObj(shard -> new ShardTimeline(new MessageReader(bus, topics.events(shard))))
                .toList();
        try {
            PriorityQueue<ShardTimeline> earliest = new PriorityQueue<>(
                    Comparator.comparing(timeline -> timeline.batch.element(), Observation.TIMELINE));
            timelines.stream().filter(ShardTimeline::hasMore).forEach(earliest::add);
            for (ShardTimeline next = earliest.poll(); next != null; next = earliest.poll()) {
                taker.accept(next.batch.remove());
                if (next.hasMore()) {
                    earliest.add(next);
                }
            }
        } finally {
            timelines.forEach(timeline -> timeline.reader.close());
        }
    }

    /** Refuses what this process could not repeat. */
    Scenario scenarioToExecute(Supplier<AppClasses> classes) {
        return RunDefinition.toExecute(spec, classes).file().scenario();
    }

    ShardMap map() {
        return definition.map();
    }

    /** Null if the node's shard has not finished. */
    @Nullable
    Long digestOf(int node) {
        Tally tally = tallies.get(map().shardOf(node));
        return tally == null ? null : tally.digests().get(node);
    }

    MessageReader inbox(int shard) {
        return new MessageReader(bus, topics.inbox(shard));
    }

    private static final class ShardTimeline {
        final MessageReader reader;
        final ArrayDeque<Observation> batch = new ArrayDeque<>();

        ShardTimeline(MessageReader reader) {
            this.reader = reader;
        }

        boolean hasMore() {
            while (batch.isEmpty()) {
                MessageReader.Envelope envelope = reader.nextStored();
                if (envelope == null) {
                    return false;
                }
                batch.addAll(ObservationCodec.decode(reader.parse(envelope, ObservationBatch.parser())));
            }
            return true;
        }
    }
}
