package io.rdmasim.runner.cli;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Printable;
import io.rdmasim.runtime.AppFailedException;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.sim.scenario.Scenario;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.concurrent.CancellationException;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The command line. Results go to standard output; progress, warnings and errors to standard error. */
@Command(
        name = "rdmasim",
        description = "A deterministic RDMA fabric simulator.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Rdmasim.Version.class,
        subcommands = {
            RunCommand.class,
            ExecCommand.class,
            ScenariosCommand.class,
            InitCommand.class,
            ValidateCommand.class,
            TopoCommand.class,
            EventsCommand.class,
            SeriesCommand.class,
            ExplainCommand.class,
            ReplayCommand.class,
            InjectCommand.class,
            AttachCommand.class,
            SweepCommand.class,
            ShrinkCommand.class,
            RunsCommand.class,
            ExportCommand.class,
            ImportCommand.class,
            IbsimCommand.class,
            UpCommand.class,
            DownCommand.class,
            ServeCommand.class,
            CompletionCommand.class
        },
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:done, and every expectation held",
            "1:an expectation or an app failed, or a replay diverged",
            "2:bad input or usage",
            "3:the infrastructure failed"
        })
public final class Rdmasim {
    private Rdmasim() {}

    public static int execute(String... args) {
        try {
            CommandLine line = new CommandLine(new Rdmasim());
            // What follows a program's name is that program's, even without "--".
            requireNonNull(line.getSubcommands().get("exec")).setStopAtPositional(true);
            return line.setExpandAtFiles(false)
                    .setOverwrittenOptionsAllowed(true)
                    .setExecutionExceptionHandler((failure, command, parsed) -> report(failure))
                    .execute(args);
        } catch (OutOfMemoryError e) {
            return report(e);
        }
    }

    static void warn(String warning) {
        System.err.println("warning: " + Printable.of(warning));
    }

    private static int report(Throwable failure) {
        if (InfrastructureException.isOutOfMemory(failure)) {
            return complain(
                    ExitStatus.INFRASTRUCTURE,
                    "out of memory; give Java more, as in JAVA_OPTS=-Xmx16g, or make the scenario smaller");
        }
        if (failure instanceof BadInputException) {
            return complain(
                    ExitStatus.BAD_INPUT, String.valueOf(failure.getMessage()).replace("\n", "\nerror: "));
        }
        if (failure instanceof CancellationException) {
            // A signal ended the run. The JVM is already exiting with that signal's status, so this one is not used.
            return ExitStatus.INFRASTRUCTURE;
        }
        if (failure instanceof AppFailedException) {
            return complain(ExitStatus.FAILED, failure.getMessage());
        }
        if (failure instanceof InfrastructureException) {
            return complain(ExitStatus.INFRASTRUCTURE, failure.getMessage());
        }
        if (failure instanceof IOException
                || failure instanceof UncheckedIOException
                || failure instanceof KafkaException) {
            String what = failure instanceof KafkaException ? "Kafka failed" : "cannot read or write a file";
            return complain(ExitStatus.INFRASTRUCTURE, new InfrastructureException(what, failure).getMessage());
        }
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        return complain(ExitStatus.INFRASTRUCTURE, "a bug in rdmasim; please report it with the scenario: " + trace);
    }

    private static int complain(int status, @Nullable String message) {
        ("error: " + message).lines().map(Printable::of).forEach(System.err::println);
        return status;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "rdmasim " + System.getProperty("rdmasim.version") + " (model version " + Scenario.MODEL_VERSION + ")"
            };
        }
    }
}
