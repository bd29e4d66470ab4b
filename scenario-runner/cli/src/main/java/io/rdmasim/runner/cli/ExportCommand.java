package io.rdmasim.runner.cli;

import io.rdmasim.api.Time;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.local.replay.Replay;
import io.rdmasim.runtime.recorded.ExportFile;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.runtime.recorded.Transcript;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.observe.Detail;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "export", description = "Write a run as one file, with all its packets.", sortOptions = false)
final class ExportCommand implements Callable<Integer> {
    @Mixin
    private RunArgument source;

    @Parameters(
            paramLabel = "FILE",
            index = "1",
            arity = "0..1",
            description = "The file to write (default RUN_ID.rdmasim).")
    private @Nullable Path named;

    @Option(names = "--out", paramLabel = "FILE", description = "The same.")
    private @Nullable Path out;

    @Mixin
    private ClasspathOption classpath;

    @Mixin
    private ProgramsOption programs;

    @Spec
    private CommandSpec command;

    @Override
    public Integer call() throws IOException {
        Arguments.refuseIf(named != null && out != null, "--out", "the file is named twice");
        try (RunArgument argument = source) {
            StoredRun run = argument.open();
            // The id is read from the stored run, so it is cleaned of anything that could name another folder.
            Path file = out != null
                    ? out
                    : named != null ? named : Path.of(run.id().replaceAll("[^\\w.-]", "-") + ".rdmasim");
            Path checked = new Outputs(command, argument.inputs())
                    .fresh(out != null ? "--out" : "FILE", file)
                    .path();
            if (run instanceof RecordedRun recorded) {
                ExportFile.write(recorded, checked);
            } else if (!transcribe(run, checked)) {
                return ExitStatus.FAILED;
            }
            System.out.printf(
                    Locale.ROOT,
                    "%s: %s, %,d bytes%s%n",
                    file,
                    run.id(),
                    Files.size(checked),
                    run.ending().isPresent()
                            ? ""
                            : run.appFailure().isPresent()
                                    ? "; it ends where an app failed"
                                    : "; the run is not finished");
            return ExitStatus.OK;
        }
    }

    /** A folder has no packets, so the run is executed again for them. Returns whether it came out the same. */
    private boolean transcribe(StoredRun run, Path file) throws IOException {
        ScenarioFile scenario = RunArgument.executable(run, classpath, programs);
        Optional<AppEvent.Failed> failure = run.appFailure();
        Arguments.refuseIf(
                run.ending().isEmpty() && failure.isEmpty(),
                run.id(),
                "the run did not finish or has lost its summary, so its folder cannot be exported; it can be passed on as it is");
        try (Transcript transcript = new Transcript(file, run.id(), scenario, run.checksums());
                Replay replay = new Replay(run, scenario, new Replay.Plan(new BitSet(), Detail.notableOnly(), null));
                RunOutput progress = new RunOutput(scenario, null, null, true);
                Timeline events = run.events()) {
            replay.tap(transcript::sent);
            String divergence = replay.runUntil(
                            failure.map(AppEvent.Failed::time).orElse(Time.NEVER), progress)
                    .divergence();
            if (divergence != null) {
                System.out.println("DIVERGED: " + divergence);
                return false;
            }
            transcript.sampled(replay.samples());
            if (failure.isPresent()) {
                transcript.fail(events, failure.get());
            } else {
                transcript.finish(events, replay.tally());
            }
            return true;
        }
    }
}
