package io.rdmasim.runtime.recorded;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.series.RunSeries;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.programs.FileChecksum;
import io.rdmasim.formats.run.FindingJson;
import io.rdmasim.formats.run.RecordedTraffic;
import io.rdmasim.formats.run.SeriesFile;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.proto.Amendment;
import io.rdmasim.proto.RunSpec;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.rounds.Injection;
import io.rdmasim.runtime.rounds.Parties;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.observe.Tally;
import io.rdmasim.sim.scenario.ShardMap;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A snapshot of a run, read from its topics or from an export file. */
public final class RecordedRun implements StoredRun {
    private final RunLog log;
    private final RunSpec spec;
    private final RunDefinition definition;
    private final Amendments amendments = new Amendments();
    private final ScenarioFile file;

    /** The simulated time up to which the amendments that were read are complete. */
    private final long known;

    private final NavigableMap<Integer, Tally> tallies = new TreeMap<>();

    /** Reads what the log holds now. Closing the run closes the log. */
    public RecordedRun(RunLog log) {
        this.log = log;
        known = status().simulated();
        try (MessageReader control = messages(Partition.CONTROL)) {
            MessageReader.Envelope first = control.nextStored();
            if (first == null) {
                throw new InfrastructureException(
                        log.nameOf(Partition.CONTROL) + " is empty: the run was never started");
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

    @Override
    public String id() {
        return log.runId();
    }

    @Override
    public ScenarioFile file() {
        return file;
    }

    /** Returns the scenario as the run was started, without what live commands did to it. */
    public ScenarioFile planned() {
        return definition.file();
    }

    /** Returns what has become of each live fault that the run has taken, in order. */
    public List<Injection> injections() {
        return amendments.injections();
    }

    @Override
    public int modelVersion() {
        return spec.getModelVersion();
    }

    @Override
    public ScenarioFile executable(Supplier<AppClasses> classes) {
        return amendments.applyTo(RunDefinition.toExecute(spec, classes).file());
    }

    @Override
    public List<FileChecksum> checksums() {
        return !file.hasPrograms()
                ? List.of()
                : Stream.concat(definition.programFiles().stream(), status().loaded().stream())
                        .distinct()
                        .toList();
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
                    .formatted(log.nameOf(Partition.CONTROL), tallies.size(), map().count()));
        }
        Tally total = new Tally();
        tallies.values().forEach(total::merge);
        return total;
    }

    /** Returns the metrics, verdicts and findings. Throws unless the run has finished. */
    public RunResult result() {
        return RunResult.of(file.scenario(), file.expectations(), total());
    }

    @Override
    public Optional<Ending> ending() {
        if (!isFinished()) {
            return Optional.empty();
        }
        RunResult result = result();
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
        try (RecordSource notes = log.read(Partition.STATUS)) {
            return new RunStatus().catchUp(notes);
        }
    }

    @Override
    public Timeline events() {
        return timeline();
    }

    @Override
    public void writeSeries(Writer out) throws IOException {
        SeriesFile.write(out, series(event -> {}).table(extent()));
    }

    /** Reads the run's series, as far as they are on record. {@code events} is given every event in the same pass. */
    public RunSeries series(Consumer<Event> events) {
        RunSeries series = new RunSeries(file.scenario());
        try (MergedTimeline timeline = timeline()) {
            timeline.onSamples(series::add);
            timeline.forEach(events.andThen(series));
        }
        if (isFinished()) {
            series.finish(total(), extent());
        }
        return series;
    }

    @Override
    public Optional<RecordedTraffic> traffic() {
        Map<Integer, Long> digests = new TreeMap<>();
        tallies.values().forEach(tally -> digests.putAll(tally.digests()));
        return Optional.of(
                new LoggedTraffic(shard -> messages(Partition.inbox(shard)), map(), isFinished(), extent(), digests));
    }

    @Override
    public void close() {
        log.close();
    }

    public ShardMap map() {
        return definition.map();
    }

    /** Passes on the records that a partition holds now, as they are stored. */
    public void forEachRecord(Partition partition, Consumer<LogRecord> action) {
        try (RecordSource records = log.read(partition)) {
            for (LogRecord record = records.nextStored(); record != null; record = records.nextStored()) {
                action.accept(record);
            }
        }
    }

    public MergedTimeline timeline() {
        return new MergedTimeline(
                IntStream.range(0, map().count())
                        .mapToObj(shard -> messages(Partition.events(shard)))
                        .toList(),
                file.scenario().topology().nodes().size());
    }

    /** Returns the simulated time up to which the run is on record. */
    private long extent() {
        return isFinished() ? file.scenario().duration() : known;
    }

    private MessageReader messages(Partition partition) {
        return new MessageReader(log, partition);
    }
}
