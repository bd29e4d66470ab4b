package io.rdmasim.formats.programs;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.sim.linux.ProgramException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Takes the checksum of each file as a run's programs load it. The shards of a run share one, from their own threads. */
public final class LoadedFiles implements Consumer<Path> {
    /** What tells cheaply that a file is still the one whose checksum was taken. */
    private record Seen(long size, FileTime modified, FileChecksum checksum) {}

    private final Consumer<FileChecksum> record;
    private final Map<Path, Seen> seen = new HashMap<>();

    /** {@code record} is told of each file once. */
    public LoadedFiles(Consumer<FileChecksum> record) {
        this.record = record;
    }

    /** Throws {@link ProgramException} if the file has changed since it was first loaded, since no replay could have both. */
    @Override
    public synchronized void accept(Path file) {
        BasicFileAttributes attributes;
        try {
            attributes = Files.readAttributes(file, BasicFileAttributes.class);
        } catch (IOException e) {
            throw new ProgramException(file + " was loaded, but cannot be read: " + BadInputException.describe(e), e);
        }
        Seen before = seen.get(file);
        if (before != null
                && before.size == attributes.size()
                && before.modified.equals(attributes.lastModifiedTime())) {
            return;
        }
        FileChecksum checksum = FileChecksum.of(file);
        seen.put(file, new Seen(attributes.size(), attributes.lastModifiedTime(), checksum));
        if (before == null) {
            record.accept(checksum);
        } else if (!before.checksum.equals(checksum)) {
            throw new ProgramException(file + " has changed during the run");
        }
    }
}
