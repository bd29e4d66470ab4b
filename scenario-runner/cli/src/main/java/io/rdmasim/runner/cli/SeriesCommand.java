package io.rdmasim.runner.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "series",
        description = "Print a run's results over time, as its series.csv holds them.",
        sortOptions = false)
final class SeriesCommand implements Callable<Integer> {
    @Mixin
    private RunArgument source;

    @Override
    public Integer call() throws IOException {
        try (RunArgument argument = source;
                PrintWriter out = Arguments.standardOutput()) {
            argument.open().writeSeries(out);
        }
        return ExitStatus.OK;
    }
}
