package io.rdmasim.runner.cli;

import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.LiveRun;
import io.rdmasim.kafka.RunTopics;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.RecordedRun;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "attach",
        description = "Follow a run on a broker to its end, and write its folder.",
        sortOptions = false)
final class AttachCommand implements Callable<Integer> {
    @Parameters(paramLabel = "RUN_ID", description = "As the run printed it, or the start of that.")
    private String given;

    @Mixin
    private BrokerOptions broker;

    @Option(names = "--out", paramLabel = "DIR", description = "The run's folder (default runs/RUN_ID).")
    private @Nullable Path out;

    @Spec
    private CommandSpec command;

    @Override
    public Integer call() throws IOException {
        long startedAt = System.nanoTime();
        Outputs outputs = new Outputs(command, List.of());
        RunFolder named = out == null ? null : outputs.folder(out);
        try (Bus bus = broker.connect()) {
            String runId = RunTopics.completeId(bus, given);
            return follow(bus, runId, named != null ? named : outputs.folder(Path.of("runs", runId)), startedAt);
        }
    }

    private static int follow(Bus bus, String runId, RunFolder folder, long startedAt) throws IOException {
        try (Interruption interruption = new Interruption(folder);
                LiveRun live = new LiveRun(bus, runId)) {

            live.atStart().whyNotRepeatable().ifPresent(reason -> {
                throw new InfrastructureException(reason + "; 'events', 'explain' and 'export' still read it");
            });
            Outcome outcome;
            RunOutput files = new RunOutput(live.atStart().planned(), folder, null, false);
            try (files) {
                outcome = live.await(interruption.ending(files));
            }
            RecordedRun record = live.record();
            record.checksums().forEach(folder::addChecksum);
            return RunSummary.conclude(
                    runId, record.file(), outcome, Duration.ofNanos(System.nanoTime() - startedAt), files);
        }
    }
}
