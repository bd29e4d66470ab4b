package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.FolderRun;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.run.RunIds;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.RunTopics;
import io.rdmasim.runner.cluster.StoppedCluster;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.ExportFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The arguments that name a stored run. */
final class RunArgument implements AutoCloseable {
    @Parameters(
            paramLabel = "RUN",
            index = "0",
            description =
                    "A run's folder, an exported file, a stopped cluster's folder as DIR or DIR/ID, or with --kafka a run's id. An id may be shortened.")
    private String run;

    @Mixin
    private BrokerOptions broker;

    private @Nullable Bus bus;
    private @Nullable StoredRun opened;

    /** Returns the argument's path if it names a file that is not an export, such as a kernel trace. */
    Optional<Path> otherFile() {
        return broker.isGiven()
                ? Optional.empty()
                : Optional.of(path()).filter(file -> Files.isRegularFile(file) && !ExportFile.looksLikeOne(file));
    }

    StoredRun open() {
        if (broker.isGiven()) {
            bus = broker.connect();
            opened = bus.openRun(RunTopics.completeId(bus, run));
        } else {
            opened = Files.exists(path()) ? openExisting(path()) : openById(path());
        }
        opened.warnings().forEach(Rdmasim::warn);
        return opened;
    }

    /** Returns the file or folder that is read, or nothing for a run on a broker. */
    List<Path> inputs() {
        return broker.isGiven() ? List.of() : List.of(path());
    }

    /** Refuses a run that this release cannot repeat. */
    static ScenarioFile executable(StoredRun stored, ClasspathOption classpath, ProgramsOption programs) {
        stored.whyNotRepeatable().ifPresent(reason -> {
            throw new InfrastructureException(reason + "; 'events' and 'explain' still read it");
        });
        return programs.grant(stored.executable(classpath::open), stored);
    }

    @Override
    public void close() {
        if (opened != null) {
            opened.close();
        }
        if (bus != null) {
            bus.close();
        }
    }

    private static StoredRun openExisting(Path path) {
        if (!Files.isDirectory(path)) {
            return ExportFile.open(path);
        }
        return StoppedCluster.isClusterFolder(path) && !RunFolder.holdsRun(path)
                ? new StoppedCluster(path).openOnlyRun()
                : new FolderRun(path);
    }

    /** Takes the last part of the path as an id, in a cluster's folder or in a folder of runs. */
    private StoredRun openById(Path path) {
        Path parent = Objects.requireNonNullElse(path.getParent(), Path.of("."));
        String given = String.valueOf(path.getFileName());
        if (StoppedCluster.isClusterFolder(parent)) {
            return new StoppedCluster(parent).open(given);
        }
        return new FolderRun(
                RunIds.complete(given, generatedIdsIn(parent))
                        .map(parent::resolve)
                        .orElseThrow(
                                () -> new BadInputException(
                                        run,
                                        "no such file or folder; a run on a broker needs --kafka HOST:PORT, and one of a stopped cluster is DIR/ID")));
    }

    /** A folder that the user has named is no id, so a mistyped name never opens another run. */
    private static List<String> generatedIdsIn(Path parent) {
        try (Stream<Path> folders = Files.list(parent)) {
            return folders.filter(RunFolder::holdsRun)
                    .map(folder -> String.valueOf(folder.getFileName()))
                    .filter(RunIds::isGenerated)
                    .toList();
        } catch (IOException noSuchFolder) {
            return List.of();
        }
    }

    private Path path() {
        return Arguments.setting("RUN", run).parse(Path::of);
    }
}
