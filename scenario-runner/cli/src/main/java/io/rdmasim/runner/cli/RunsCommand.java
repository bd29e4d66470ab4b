package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.run.SummaryFile;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.RunTopics;
import io.rdmasim.runner.cluster.StoppedCluster;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.RecordedRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "runs",
        description = "List the runs on a broker, in a folder or in a stopped cluster, or delete runs from a broker.",
        sortOptions = false)
final class RunsCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "DIR",
            arity = "0..1",
            description = "A folder of runs (default runs), or that of a stopped cluster.")
    private @Nullable Path folder;

    @Mixin
    private BrokerOptions broker;

    @Option(
            names = "--delete",
            paramLabel = "RUN_ID",
            description = "Delete this run's topics. A generated id may be shortened.")
    private List<String> toDelete = new ArrayList<>();

    @Option(names = "--force", description = "Delete it even if it has not ended.")
    private boolean force;

    @Option(names = "--json", description = "As JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        Arguments.refuseIf(broker.isGiven() && folder != null, "--kafka", "cannot go with a folder");
        Arguments.refuseIf(
                !broker.isGiven() && !toDelete.isEmpty(),
                "--delete",
                "needs --kafka; a run's folder is deleted like any other");
        if (!broker.isGiven()) {
            Path parent = folder == null ? Path.of("runs") : folder;
            print(Stream.concat(inFolder(parent).stream(), inCluster(parent).stream())
                    .toList());
            return ExitStatus.OK;
        }
        try (Bus bus = broker.connect()) {
            if (toDelete.isEmpty()) {
                print(RunTopics.runIds(bus).stream()
                        .map(id -> row(id, () -> bus.openRun(id), "running"))
                        .toList());
            }
            List<RunTopics> runs = toDelete.stream()
                    .map(id -> RunTopics.toDelete(bus, id))
                    .distinct()
                    .toList();
            for (RunTopics run : runs) {
                Arguments.refuseIf(
                        !force && run.isRunning(bus),
                        run.runId(),
                        "the run has not ended; --force deletes it all the same");
            }
            for (RunTopics run : runs) {
                run.delete(bus);
                System.err.println("deleted " + run.runId());
            }
        }
        return ExitStatus.OK;
    }

    /**
     * Returns the row of a run in topics. A run that cannot be read gets a row too, so that the user can find and
     * delete it. {@code unended} is the state of a run that has neither finished nor failed.
     */
    private static List<String> row(String name, Supplier<RecordedRun> open, String unended) {
        try (RecordedRun run = open.get()) {
            return List.of(
                    name,
                    run.state().replace("running", unended),
                    String.valueOf(run.file().scenario().seed()),
                    run.ending().map(StoredRun.Ending::digest).orElse("-"));
        } catch (InfrastructureException | BadInputException e) {
            Rdmasim.warn(String.valueOf(e.getMessage()));
            return List.of(name, "unreadable", "-", "-");
        }
    }

    private static List<List<String>> inCluster(Path dir) {
        if (!StoppedCluster.isClusterFolder(dir)) {
            return List.of();
        }
        StoppedCluster cluster = new StoppedCluster(dir);
        return cluster.runIds().stream()
                .map(id -> row(dir.resolve(id).toString(), () -> cluster.open(id), "unfinished"))
                .toList();
    }

    private List<List<String>> inFolder(Path parent) {
        if (folder == null && !Files.exists(parent)) {
            return List.of();
        }
        try (Stream<Path> runs = Files.list(parent)) {
            return runs.filter(RunFolder::holdsRun)
                    .sorted()
                    .map(RunsCommand::describe)
                    .toList();
        } catch (IOException e) {
            throw BadInputException.of(parent, e);
        }
    }

    private static List<String> describe(Path run) {
        String unfinished = Files.exists(run.resolve(RunFolder.INTERRUPTED_FILE)) ? "interrupted" : "unfinished";
        try {
            return SummaryFile.in(run)
                    .map(summary -> List.of(
                            run.toString(),
                            "finished",
                            String.valueOf(summary.seed()),
                            summary.ending().digest()))
                    .orElse(List.of(run.toString(), unfinished, "-", "-"));
        } catch (BadInputException e) {
            Rdmasim.warn(String.valueOf(e.getMessage()));
            return List.of(run.toString(), "unreadable", "-", "-");
        }
    }

    private void print(List<List<String>> runs) throws IOException {
        List<String> columns = List.of("run_id", "state", "seed", "digest");
        if (json) {
            System.out.println(Json.pretty(runs.stream()
                    .map(run -> IntStream.range(0, columns.size())
                            .boxed()
                            .collect(Collectors.toMap(columns::get, run::get, (one, other) -> one, LinkedHashMap::new)))
                    .toList()));
        } else {
            Columns.of(Stream.concat(Stream.of(columns), runs.stream()).toList())
                    .forEach(System.out::println);
        }
    }
}
