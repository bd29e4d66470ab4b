package io.rdmasim.formats.run;

import io.rdmasim.analysis.series.RunSeries;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.programs.FileChecksum;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.proto.TimelineHeader;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A run's folder, opened for reading. */
public final class FolderRun implements StoredRun {
    private final Path folder;
    private final EventsFile events;
    private final ScenarioText text;
    private final ScenarioFile file;
    private final List<String> warnings = new ArrayList<>();
    private final Optional<SummaryFile> summary;

    /** Refuses a folder whose events are damaged. */
    public FolderRun(Path folder) {
        this.folder = folder;
        // This is checked before the events, because a run that is still going may end while they are read.
        boolean finished = Files.exists(folder.resolve(RunFolder.SUMMARY_FILE));
        boolean closed = finished || Files.exists(folder.resolve(RunFolder.INTERRUPTED_FILE));
        events = EventsFile.check(folder.resolve(RunFolder.EVENTS_FILE));
        if (!events.whole()) {
            if (closed) {
                throw EventsFile.damaged(events.path(), "it ends before the run does");
            }
            warnings.add(events.path()
                    + " breaks off, because the run was killed or is still going; its events are read up to the break");
        } else if (!finished && !events.header().getReplay()) {
            warnings.add("the run in " + folder + " did not finish, so its events stop early");
        }
        TimelineHeader header = events.header();
        Path scenario = folder.resolve(ScenarioText.SCENARIO_FILE);
        if (!Files.exists(scenario)) {
            throw new BadInputException(
                    folder.toString(), "has " + RunFolder.EVENTS_FILE + " but no " + ScenarioText.SCENARIO_FILE);
        }
        text = new ScenarioText(
                TextFiles.read(scenario), optional(ScenarioText.TOPOLOGY_FILE), optional(ScenarioText.TABLES_FILE));
        file = ScenarioFile.recorded(text, header.getModelVersion());
        if (!file.scenario().topology().nodes().stream()
                .map(NodeSpec::name)
                .toList()
                .equals(header.getNodesList())) {
            throw new BadInputException(scenario.toString(), "its topology is not the one that the events are of");
        }
        summary = finished ? undamagedSummary() : Optional.empty();
    }

    @Override
    public String id() {
        return summary.map(SummaryFile::runId)
                .orElse(String.valueOf(folder.toAbsolutePath().normalize().getFileName()));
    }

    @Override
    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    @Override
    public ScenarioFile file() {
        return file;
    }

    @Override
    public int modelVersion() {
        return events.header().getModelVersion();
    }

    @Override
    public Optional<String> whyNotRepeatable() {
        return events.header().getReplay()
                ? Optional.of(folder + " holds the events of a replay, so it cannot be executed again")
                : StoredRun.super.whyNotRepeatable();
    }

    @Override
    public ScenarioFile executable(Supplier<AppClasses> classes) {
        return ScenarioFile.of(text, classes.get());
    }

    @Override
    public List<FileChecksum> checksums() {
        Path list = folder.resolve(RunFolder.CHECKSUMS_FILE);
        return Files.exists(list) ? FileChecksum.read(list) : List.of();
    }

    @Override
    public Timeline events() {
        return events.open();
    }

    @Override
    public Optional<Ending> ending() {
        return summary.map(SummaryFile::ending);
    }

    /** A folder holds no samples. Without its own file, it therefore gives only the series that come from events. */
    @Override
    public void writeSeries(Writer out) throws IOException {
        Path stored = folder.resolve(RunFolder.SERIES_FILE);
        if (summary.isPresent() && Files.exists(stored)) {
            try (Reader in = Files.newBufferedReader(stored)) {
                in.transferTo(out);
            }
            return;
        }
        RunSeries series = new RunSeries(file.scenario());
        long until = 0;
        try (Timeline timeline = events()) {
            for (Event event = timeline.next(); event != null; event = timeline.next()) {
                series.accept(event);
                until = event.time() + 1;
            }
        }
        if (summary.isPresent()) {
            until = file.scenario().duration();
            series.finish(
                    summary.get()
                            .ending()
                            .metrics()
                            .getOrDefault("connections.up", 0)
                            .longValue(),
                    until);
        }
        SeriesFile.write(out, series.table(until));
    }

    @Override
    public Optional<RecordedTraffic> traffic() {
        return Optional.empty();
    }

    @Override
    public void close() {}

    /** Returns the summary, unless it is missing or damaged. The events can be read without it. */
    private Optional<SummaryFile> undamagedSummary() {
        try {
            return SummaryFile.in(folder);
        } catch (BadInputException e) {
            warnings.add(e.getMessage() + "; the run is read without its digest, metrics and findings");
            return Optional.empty();
        }
    }

    private @Nullable String optional(String name) {
        return Files.exists(folder.resolve(name)) ? TextFiles.read(folder.resolve(name)) : null;
    }
}
