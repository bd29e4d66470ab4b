package io.rdmasim.runner.cli;

import static java.util.Objects.requireNonNull;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.analysis.series.Effects;
import io.rdmasim.analysis.series.RunSeries;
import io.rdmasim.api.Time;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.PcapWriter;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.run.SeriesFile;
import io.rdmasim.formats.run.SummaryFile;
import io.rdmasim.formats.run.TimelineWriter;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.runner.page.Report;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.observe.Samples;
import io.rdmasim.sim.scenario.Units;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Takes a run's observations to its files, and shows its progress. */
final class RunOutput implements RunListener, Closeable {
    private record Kept(
            RunFolder folder,
            TimelineWriter timeline,
            @Nullable AppOutput printed) {}

    private final long duration;
    private final @Nullable PcapWriter pcap;
    private final @Nullable Kept kept;
    private final @Nullable Report report;
    private final RunSeries series;
    private final ProgressLine progress = new ProgressLine();

    /** Opens the outputs. For a {@code replay} the folder may be null, and what the apps print is not shown again. */
    RunOutput(ScenarioFile file, @Nullable RunFolder folder, @Nullable OutputFile pcapFile, boolean replay)
            throws IOException {
        duration = file.scenario().duration();
        series = new RunSeries(file.scenario());
        pcap = claim(folder, pcapFile, file.scenario().fabric());
        report = replay ? null : new Report(file.scenario());
        kept = folder == null
                ? null
                : new Kept(
                        folder,
                        folder.begin(file, replay),
                        replay
                                ? null
                                : new AppOutput(
                                        folder.path().resolve(RunFolder.OUTPUT_FILE),
                                        file.scenario().topology()));
    }

    @Override
    public void observed(Observation observation) {
        try {
            if (observation instanceof Observation.Capture frame && pcap != null) {
                pcap.write(frame);
            } else if (kept != null && observation instanceof Event event) {
                kept.timeline.write(event);
                if (report != null) {
                    report.accept(event);
                    series.accept(event);
                }
                if (kept.printed != null && event instanceof AppEvent.Print line) {
                    kept.printed.write(line);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void sampled(Samples samples) {
        series.add(samples);
    }

    @Override
    public void reached(long time) {
        progress.show(() -> String.format(
                Locale.ROOT,
                "simulated %.4f s of %s (%.0f%%)",
                Time.toSeconds(time),
                Units.formatTime(duration),
                100.0 * time / duration));
    }

    Path folder() {
        return requireNonNull(kept).folder.path();
    }

    /**
     * Writes the rest of a finished run's folder, and returns the effects of its faults. {@code file} is the scenario as it was
     * run.
     */
    Effects complete(String runId, ScenarioFile file, RunResult result, Outcome outcome, Duration wall)
            throws IOException {
        RunFolder folder = requireNonNull(kept).folder;
        folder.replaceScenario(file);
        long end = file.scenario().duration();
        series.finish(outcome.tally(), end);
        try (Writer csv = Files.newBufferedWriter(folder.path().resolve(RunFolder.SERIES_FILE))) {
            SeriesFile.write(csv, series.table(end));
        }
        try (Writer page = new OutputFile(
                        folder.path().toRealPath().resolve(RunFolder.REPORT_FILE), OutputFile.Mode.REPLACE)
                .text()) {
            requireNonNull(report)
                    .write(page, runId, file.scenario(), result, outcome.tally(), series, kept.timeline::written);
        }
        Effects effects = series.effects(end);
        SummaryFile.write(folder.path(), runId, file.scenario(), result, effects, outcome.execution(), wall);
        return effects;
    }

    @Override
    public void close() throws IOException {
        progress.clear();
        try (TimelineWriter timeline = kept == null ? null : kept.timeline;
                AppOutput printed = kept == null ? null : kept.printed) {
            if (pcap != null) {
                pcap.close();
            }
        }
    }

    /** Claims the folder and opens the capture. If another process holds either, it throws and changes neither. */
    private static @Nullable PcapWriter claim(@Nullable RunFolder folder, @Nullable OutputFile pcapFile, Fabric fabric)
            throws IOException {
        if (folder != null) {
            folder.claim();
        }
        try {
            return pcapFile == null ? null : pcapFile.pcap(fabric);
        } catch (BadInputException e) {
            if (folder != null) {
                folder.releaseUnlessBegun();
            }
            throw e;
        }
    }
}
