package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.RunFolder;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.kafka.BusSettings;
import io.rdmasim.runner.cluster.StoppedCluster;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Decides which files one command may write. A command asks about all of its outputs before it writes any, so that a
 * refusal changes nothing.
 */
final class Outputs {
    /** The most symbolic links that Linux follows in one path (MAXSYMLINKS). */
    private static final int MOST_LINKS = 40;

    /**
     * Paths of descriptors that the shell has opened. The user means them to be written, whatever file they lead to.
     */
    private static final String DESCRIPTOR = "/dev/(stdout|stderr|fd/\\d+)";

    private final List<Path> inputs;
    private final Map<Path, String> optionsByFile = new HashMap<>();
    private @Nullable Path runFolder;

    /** The command's classpath and Kafka settings count as inputs too. */
    Outputs(CommandSpec command, List<Path> inputs) {
        this.inputs = new ArrayList<>(inputs);
        Stream.concat(
                        Stream.of(valueOf(command, "--kafka-config", BusSettings.VARIABLE)),
                        Stream.of(valueOf(command, "--classpath", AppClasses.VARIABLE)
                                .split(File.pathSeparator, -1)))
                .filter(name -> !name.isBlank())
                .forEach(name -> this.inputs.add(Path.of(name.strip())));
    }

    /** Checks the folder in which the command will keep a run. Call this before asking for any file. */
    RunFolder folder(Path folder) {
        try {
            runFolder = real(folder, MOST_LINKS);
            refuseRunsOwn("--out", folder, runFolder);
            // A path such as new/../old leads nowhere until "new" is made, and would then hide what "old" holds.
            boolean detour = !Files.exists(folder) && folder.toString().contains("/..");
            return new RunFolder(detour ? runFolder : folder);
        } catch (IOException e) {
            throw BadInputException.of(folder, e);
        }
    }

    /**
     * Checks an output that may replace an existing file with this extension. Returns null if the option was not given.
     */
    @Nullable
    OutputFile replacing(String option, @Nullable Path file, String extension) {
        return file == null ? null : check(option, file, extension);
    }

    /** Checks an output that must not exist yet. */
    OutputFile fresh(String option, Path file) {
        return check(option, file, null);
    }

    private OutputFile check(String option, Path file, @Nullable String extension) {
        try {
            Arguments.refuseIf(Files.isDirectory(file), option, file + " is a folder");
            boolean isStream = Files.exists(file)
                    && (!Files.isRegularFile(file) || file.toString().matches(DESCRIPTOR));
            if (isStream && extension != null) {
                return new OutputFile(file, OutputFile.Mode.STREAM);
            }
            Path real = real(file, MOST_LINKS);
            refuseRunsOwn(option, file, real);
            refuseClash(option, file, real);
            if (Files.exists(real)) {
                refuseLoss(option, file, real, extension);
            }
            refuseUnwritable(option, file, real);
            return new OutputFile(real, extension == null ? OutputFile.Mode.NEW : OutputFile.Mode.REPLACE);
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
    }

    private void refuseRunsOwn(String option, Path given, Path real) {
        for (Path part = real; part.getParent() != null; part = part.getParent()) {
            Path folder = part.getParent();
            // Some file systems ignore letter case.
            String name = String.valueOf(part.getFileName()).toLowerCase(Locale.ROOT);
            Arguments.refuseIf(
                    RunFolder.OWN_NAMES.contains(name) && (folder.equals(runFolder) || RunFolder.holdsRun(folder)),
                    option,
                    given + " belongs to the run in " + folder + "; choose another name");
            // A broker refuses to start if it finds a folder there that is not its own.
            Arguments.refuseIf(
                    StoppedCluster.isBrokerFolder(part),
                    option,
                    given + " is among the topics of the cluster in " + folder + "; choose another place");
        }
    }

    private void refuseClash(String option, Path given, Path real) {
        Arguments.refuseIf(
                runFolder != null && runFolder.startsWith(real), option, given + " is needed as the run's folder");
        optionsByFile.forEach((other, otherOption) -> Arguments.refuseIf(
                other.startsWith(real) || real.startsWith(other),
                option,
                given + " clashes with the file of " + otherOption));
        optionsByFile.put(real, option);
    }

    private void refuseLoss(String option, Path given, Path real, @Nullable String extension) throws IOException {
        if (extension == null) {
            throw new BadInputException(option, given + " exists already");
        }
        String name = given.toAbsolutePath().equals(real) ? given.toString() : given + ", which is " + real + ",";
        for (Path input : inputs) {
            Arguments.refuseIf(
                    Files.exists(input) && Files.isSameFile(input, real),
                    option,
                    name + " is an input of this command; name another file");
        }
        Arguments.refuseIf(
                !real.toString().toLowerCase(Locale.ROOT).endsWith(extension),
                option,
                "%s exists already, and only a %s file is replaced; name another file, or delete this one"
                        .formatted(name, extension));
        Arguments.refuseIf(
                real.getFileSystem().supportedFileAttributeViews().contains("unix")
                        && (int) Files.getAttribute(real, "unix:nlink") > 1,
                option,
                name + " is a hard link, so a file of another name would change with it; name another file");
    }

    private static void refuseUnwritable(String option, Path given, Path real) {
        Path existing = real;
        while (!Files.exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        Arguments.refuseIf(
                !existing.equals(real) && !Files.isDirectory(existing),
                option,
                given + " cannot be made, because " + existing + " is not a folder");
        Arguments.refuseIf(!Files.isWritable(existing), option, given + " cannot be written: permission denied");
    }

    /**
     * Returns the file that a write to this path would reach. Unlike {@link Path#toRealPath}, it accepts a path that does not exist yet.
     */
    private static Path real(Path path, int linksLeft) throws IOException {
        Path parent = path.toAbsolutePath().getParent();
        if (parent == null || Files.exists(path)) {
            return path.toRealPath();
        }
        Path entry = real(parent, linksLeft).resolve(path.getFileName()).normalize();
        if (!Files.isSymbolicLink(entry)) {
            return Files.exists(entry) ? entry.toRealPath() : entry;
        }
        if (linksLeft == 0) {
            throw new FileSystemException(path.toString(), null, "too many levels of symbolic links");
        }
        return real(entry.resolveSibling(Files.readSymbolicLink(entry)), linksLeft - 1);
    }

    private static String valueOf(CommandSpec command, String option, String variable) {
        return Optional.ofNullable(command.findOption(option))
                .map(OptionSpec::<String>getValue)
                .orElseGet(() -> System.getenv().getOrDefault(variable, ""));
    }
}
