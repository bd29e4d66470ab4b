package io.rdmasim.kafka;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.run.FindingJson;
import io.rdmasim.formats.run.RecordedTraffic;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.proto.Amendment;
import io.rdmasim.proto.RunSpec;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.rounds.Parties;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.ShardMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** A snapshot of a run, read from its topics or from an export file. */
public final class RecordedRun implements StoredRun {
    private final Function<TopicPartition, RecordSource> log;
    private final RunTopics topics;
    private final Runnable release;
    private final RunSpec spec;
    private final RunDefinition definition;
    private final Amendments amendments = new Amendments();
    private final ScenarioFile file;

    /** The simulated time up to which the amendments that were read are complete. */
    private final long known;

    private final NavigableMap<Integer, Tally> tallies = new TreeMap<>();

    RecordedRun(Function<TopicPartition, RecordSource> log, RunTopics topics, Runnable release) {
        this.log = log;
        this.topics = topics;
        this.release = release;
        known = status().simulated();
        try (MessageReader control = messages(topics.control())) {
            MessageReader.Envelope first = control.nextStored();
            if (first == null) {
                throw new InfrastructureException(topics.control() + " is empty: the run was never started");
            }
            spec = control.parse(first, RunSpec.parser());
            definition = RunDefinition.toRead(spec);
            for (MessageReader.Envelope result = control.nextStored(); result != null; result = control.nextStored()) {
                if (result.key().getDestination() == Parties.AMENDMENTS) {
                    amendments.add(control.parse(result, Amendment.parser()));
                } else {
                    tallies.put(
                            result.key().getSource(),
                            control.tally(
                                    result,
                                    definition
                                            .file()
                                            .scenario()
                                            .topology()
                                            .nodes()
                                            .size()));
                }
            }
        }
        file = amendments.applyTo(definition.file());
    }

    /** Opens a run on the broker. Closing the run leaves the bus open. */
    public static RecordedRun open(Bus bus, String runId) {
        return on(bus, RunTopics.existing(bus, runId));
    }

    static RecordedRun on(Bus bus, RunTopics topics) {
        return new RecordedRun(partition -> new PartitionReader(bus, partition), topics, () -> {});
    }

    @Override
    public String id() {
        return topics.runId();
    }

    @Override
    public ScenarioFile file() {
        return file;
    }

    @Override
    public int modelVersion() {
        return spec.getModelVersion();
    }

    @Override
    public ScenarioFile executable(Supplier<AppClasses> classes) {
        return amendments.applyTo(RunDefinition.toExecute(spec, classes).file());
    }

    public boolean isFinished() {
        return tallies.size() == map().count();
    }

    /** {@code finished}, {@code failed} or {@code running}. */
    public String state() {
        return isFinished() ? "finished" : status().failure() != null ? "failed" : "running";
    }

    /** Returns the merged results of all shards. Throws unless the run has finished. */
    public Tally total() {
        if (!isFinished()) {
            throw new InfrastructureException("%s holds the results of only %s of %s shards"
                    .formatted(topics.control(), tallies.size(), map().count()));
        }
        Tally total = new Tally();
        tallies.values().forEach(total::merge);
        return total;
    }

    @Override
    public Optional<Ending> ending() {
        if (!isFinished()) {
            return Optional.empty();
        }
        RunResult result = RunResult.of(file().scenario(), file().expectations(), total());
        return Optional.of(new Ending(
                result.digest(),
                result.metrics(),
                result.findings().stream().map(FindingJson::of).map(Json::tree).toList()));
    }

    @Override
    public Optional<AppEvent.Failed> appFailure() {
        return status().isAppFailure() ? StoredRun.super.appFailure() : Optional.empty();
    }

    public RunStatus status() {
        try (RecordSource notes = records(topics.status())) {
            return new RunStatus().catchUp(notes);
        }
    }

    @Override
    public Timeline events() {
        return timeline();
    }

    @Override
    public Optional<RecordedTraffic> traffic() {
        Map<Integer, Long> digests = new TreeMap<>();
        tallies.values().forEach(tally -> digests.putAll(tally.digests()));
        return Optional.of(new LoggedTraffic(
                shard -> messages(topics.inbox(shard)),
                map(),
                isFinished(),
                isFinished() ? file.scenario().duration() : known,
                digests));
    }

    @Override
    public void close() {
        release.run();
    }

    ShardMap map() {
        return definition.map();
    }

    RunTopics topics() {
        return topics;
    }

    RecordSource records(TopicPartition partition) {
        return log.apply(partition);
    }

    MergedTimeline timeline() {
        return new MergedTimeline(
                IntStream.range(0, map().count())
                        .mapToObj(shard -> messages(topics.events(shard)))
                        .toList(),
                file.scenario().topology().nodes().size());
    }

    private MessageReader messages(TopicPartition partition) {
        return new MessageReader(records(partition), partition);
    }
}
