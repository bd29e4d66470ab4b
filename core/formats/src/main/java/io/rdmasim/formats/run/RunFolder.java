package io.rdmasim.formats.run;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.programs.FileChecksum;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The files that a run leaves. The summary comes last, so a folder without one holds a run that did not finish. */
public final class RunFolder {
    public static final String SUMMARY_FILE = "summary.json";
    public static final String EVENTS_FILE = "events.pb.gz";
    public static final String SERIES_FILE = "series.csv";
    public static final String OUTPUT_FILE = "output.txt";
    public static final String REPORT_FILE = "report.html";
    public static final String INTERRUPTED_FILE = "interrupted.txt";
    public static final String CHECKSUMS_FILE = "programs.sha256";
    private static final String CLUSTER_FOLDER = "cluster";
    private static final String POST_MORTEM_FOLDER = "post-mortem";

    /** Every name that a run may write in its folder. */
    public static final List<String> OWN_NAMES = List.of(
            SUMMARY_FILE,
            EVENTS_FILE,
            SERIES_FILE,
            OUTPUT_FILE,
            REPORT_FILE,
            INTERRUPTED_FILE,
            CHECKSUMS_FILE,
            CLUSTER_FOLDER,
            POST_MORTEM_FOLDER,
            ScenarioText.SCENARIO_FILE,
            ScenarioText.TOPOLOGY_FILE,
            ScenarioText.TABLES_FILE);

    private final Path folder;
    private final Set<FileChecksum> checksums = new HashSet<>();

    /** The folders that {@link #claim} had to make, the deepest first. */
    private List<Path> made = List.of();

    private boolean claimed;
    private boolean begun;

    /** Refuses a folder in which a run would overwrite anything. Writes nothing yet. */
    public RunFolder(Path folder) {
        this.folder = folder;
        for (String name : OWN_NAMES) {
            if (Files.exists(folder.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
                throw taken(name);
            }
        }
    }

    public static boolean holdsRun(Path folder) {
        return Files.exists(folder.resolve(EVENTS_FILE));
    }

    /** Makes the folder this run's by creating the events file, which only one of several processes can do. */
    public void claim() {
        if (claimed) {
            return;
        }
        List<Path> missing = Stream.iterate(folder.toAbsolutePath(), Objects::nonNull, Path::getParent)
                .takeWhile(Files::notExists)
                .toList();
        try {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
            Files.createFile(folder.resolve(EVENTS_FILE));
        } catch (FileAlreadyExistsException e) {
            throw Files.isDirectory(folder) ? taken(EVENTS_FILE) : BadInputException.of(folder, e);
        } catch (IOException e) {
            throw BadInputException.of(folder, e);
        }
        made = missing;
        claimed = true;
    }

    /**
     * Removes what {@link #claim} made, if the run did not begin. A folder in which something else has appeared stays.
     */
    public void releaseUnlessBegun() {
        if (!claimed || begun) {
            return;
        }
        claimed = false;
        try {
            Files.delete(folder.resolve(EVENTS_FILE));
            for (Path empty : made) {
                Files.deleteIfExists(empty);
            }
        } catch (DirectoryNotEmptyException inUse) {
            // The folder holds the logs of a cluster that did not start, or another run, so it stays.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Claims the folder, writes the scenario, and opens the events file. The file's header records whether the run is a
     * {@code replay}.
     */
    public TimelineWriter begin(ScenarioFile file, boolean replay) {
        claim();
        begun = true;
        ScenarioText scenario = file.text();
        try {
            Files.writeString(folder.resolve(ScenarioText.SCENARIO_FILE), scenario.yaml());
            if (scenario.topology() != null) {
                Files.writeString(folder.resolve(ScenarioText.TOPOLOGY_FILE), scenario.topology());
            }
            if (scenario.tables() != null) {
                Files.writeString(folder.resolve(ScenarioText.TABLES_FILE), scenario.tables());
            }
            return new TimelineWriter(
                    folder.resolve(EVENTS_FILE), file.scenario().topology(), replay);
        } catch (IOException e) {
            throw BadInputException.of(folder, e);
        }
    }

    /** Writes the scenario again, after live commands have changed it. */
    public void replaceScenario(ScenarioFile file) throws IOException {
        Files.writeString(
                folder.resolve(ScenarioText.SCENARIO_FILE), file.text().yaml());
    }

    /** Records a file that the run's programs use. Any thread may call it once the run has begun. */
    public synchronized void addChecksum(FileChecksum checksum) {
        try {
            if (checksums.add(checksum)) {
                Files.writeString(
                        folder.resolve(CHECKSUMS_FILE),
                        checksum.line(),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.APPEND);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Marks the run as interrupted. If the run has not begun or has ended, it does nothing and returns false. */
    public boolean markInterrupted() throws IOException {
        boolean underWay = begun && !Files.exists(folder.resolve(SUMMARY_FILE));
        if (underWay) {
            Files.writeString(
                    folder.resolve(INTERRUPTED_FILE),
                    "This run was interrupted. Its events stop early, and it has no summary.\n");
        }
        return underWay;
    }

    public Path path() {
        return folder;
    }

    /** Returns the folder in which a cluster that was started for this run keeps its topics and logs. */
    public Path clusterFolder() {
        return folder.resolve(CLUSTER_FOLDER);
    }

    /** Where the stack traces and the cores of programs that die of a signal go. */
    public Path postMortemFolder() {
        return folder.resolve(POST_MORTEM_FOLDER);
    }

    private BadInputException taken(String name) {
        return new BadInputException(
                folder.toString(),
                "already holds " + name + ", which a run would overwrite; give --out another folder");
    }
}
