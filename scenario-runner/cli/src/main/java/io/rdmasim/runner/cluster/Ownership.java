package io.rdmasim.runner.cluster;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Tells which processes belong to a cluster's folder. A list of pids cannot: pids are reused, and a copy of the folder has
 * the same list. So each process has a random mark on its command line, and the folder records that mark beside its own
 * inode, which a move keeps and a copy does not.
 */
final class Ownership {
    private static final String OPTION = "-Drdmasim.cluster=";

    private final Path dir;
    private final Path file;

    Ownership(Path dir) {
        this.dir = dir;
        file = dir.resolve("owner");
    }

    /** Chooses a new mark, and returns the Java option that gives it to a process. */
    String renew() throws IOException {
        String mark = UUID.randomUUID().toString();
        Files.writeString(file, mark + " " + identity());
        return OPTION + mark;
    }

    void clear() throws IOException {
        Files.deleteIfExists(file);
    }

    /** Whether the folder's files describe the cluster of another folder. */
    boolean isCopy() throws IOException {
        return Files.exists(file) && mark().isEmpty();
    }

    List<ProcessHandle> processes() throws IOException {
        return mark().stream()
                .flatMap(mark -> ProcessHandle.allProcesses().filter(process -> hasOption(process, OPTION + mark)))
                .toList();
    }

    /** Whether the process is a JVM with an option that begins with this text. */
    static boolean hasOption(ProcessHandle process, String option) {
        ProcessHandle.Info info = process.info();
        return info.command().orElse("").contains("/bin/java")
                && info.commandLine().orElse("").contains(" " + option);
    }

    private Optional<String> mark() throws IOException {
        String[] record = Files.exists(file) ? Files.readString(file).strip().split(" ", 2) : new String[0];
        return record.length == 2 && record[1].equals(identity()) ? Optional.of(record[0]) : Optional.empty();
    }

    private String identity() throws IOException {
        return requireNonNullElse(
                        Files.readAttributes(dir, BasicFileAttributes.class).fileKey(), dir.toRealPath())
                .toString();
    }
}
