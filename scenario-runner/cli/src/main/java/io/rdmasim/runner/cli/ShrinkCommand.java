package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.scenario.Cuts;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.local.search.Goal;
import io.rdmasim.local.search.Shrinker;
import io.rdmasim.sim.scenario.Units;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "shrink",
        description = "Print the smallest scenario that still fails in the same way.",
        sortOptions = false)
final class ShrinkCommand implements Callable<Integer> {
    @Mixin
    private ScenarioOptions scenario;

    @Option(
            names = "--metric",
            paramLabel = "NAME",
            description = "Keep this above 0, as in wc.RETRY_EXC_ERR, whatever else fails.")
    private @Nullable String metric;

    @Option(names = "--out", paramLabel = "FILE", description = "Write it here, and any file that it needs beside it.")
    private @Nullable Path out;

    @Mixin
    private ProgramsOption programs;

    @Spec
    private CommandSpec command;

    @Override
    public Integer call() throws IOException {
        ScenarioFile file = programs.grant(scenario.load(), scenario.file().toString());
        file.requireOwnManager();
        Arguments.requireHeapFor(file, scenario.file().toString());
        Outputs outputs = new Outputs(command, scenario.inputs());
        OutputFile target = out == null ? null : outputs.fresh("--out", out);
        OutputFile topology = companion(outputs, file.text().topology(), ScenarioText.TOPOLOGY_FILE);
        OutputFile tables = companion(outputs, file.text().tables(), ScenarioText.TABLES_FILE);
        Goal goal = goalOf(file);
        System.err.println("shrinking " + size(file) + ", for as long as " + goal);
        ProgressLine progress = new ProgressLine();
        ScenarioFile least = Shrinker.shrink(file, goal, smaller -> progress.show(() -> size(smaller)));
        progress.clear();
        System.err.println("left: " + size(least));
        String text = "# In this scenario " + goal + ".\n" + least.text().yaml();
        if (target == null) {
            try (PrintWriter standard = Arguments.standardOutput()) {
                standard.print(text);
            }
        } else {
            write(target, text);
        }
        keep(least.text().topology(), topology, ScenarioText.TOPOLOGY_FILE);
        keep(least.text().tables(), tables, ScenarioText.TABLES_FILE);
        return ExitStatus.OK;
    }

    private Goal goalOf(ScenarioFile file) {
        String place = scenario.file().toString();
        if (metric == null) {
            return Goal.of(file)
                    .orElseThrow(() -> new BadInputException(
                            place,
                            "with seed %s the run has no finding and exceeds no limit, so there is nothing to keep; name a --metric"
                                    .formatted(file.scenario().seed())));
        }
        Arguments.requireMetric(file, metric);
        String problem = "with seed %s %s is 0".formatted(file.scenario().seed(), metric);
        return Goal.ofMetric(file, metric).orElseThrow(() -> new BadInputException(place, problem));
    }

    /**
     * Checks the output for a file that the scenario refers to. Returns null if there is no such file, or if the same
     * text is there already.
     */
    private @Nullable OutputFile companion(Outputs outputs, @Nullable String text, String name) {
        if (text == null || out == null) {
            return null;
        }
        Path file = out.resolveSibling(name);
        if (!Files.exists(file)) {
            return outputs.fresh("--out", file);
        }
        Arguments.refuseIf(
                !TextFiles.read(file).equals(text),
                "--out",
                "the scenario needs its own %s beside it, but %s is another file; choose another folder"
                        .formatted(name, file));
        return null;
    }

    private void keep(@Nullable String text, @Nullable OutputFile file, String name) throws IOException {
        if (text != null && file != null) {
            write(file, text);
        } else if (text != null && out == null) {
            Rdmasim.warn("put the original's file beside it, as " + name);
        }
    }

    private static void write(OutputFile file, String text) throws IOException {
        try (Writer writer = file.text()) {
            writer.write(text);
        }
    }

    private static String size(ScenarioFile file) {
        return "%s hosts, %s of them in use; %s faults; %s"
                .formatted(
                        file.scenario().topology().hosts().size(),
                        new Cuts(file).hosts().size(),
                        file.scenario().faults().size(),
                        Units.formatTime(file.scenario().duration()));
    }
}
