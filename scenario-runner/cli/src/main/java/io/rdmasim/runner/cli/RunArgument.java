package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.FolderRun;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.kafka.Bus;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.ExportFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The arguments that name a stored run. */
final class RunArgument implements AutoCloseable {
    @Parameters(
            paramLabel = "RUN",
            index = "0",
            description = "A run's folder, an exported file, or with --kafka a run's id.")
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
            opened = bus.openRun(run);
        } else if (Files.exists(path())) {
            opened = Files.isDirectory(path()) ? new FolderRun(path()) : ExportFile.open(path());
        } else {
            throw new BadInputException(run, "no such file or folder; a run on a broker needs --kafka HOST:PORT");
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
        stored.obstacle().ifPresent(obstacle -> {
            throw new InfrastructureException(obstacle + "; 'events' and 'explain' still read it");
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

    private Path path() {
        return Arguments.setting("RUN", run).parse(Path::of);
    }
}
