package io.rdmasim.runtime.recorded;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Json;
import io.rdmasim.proto.ExportedRecord;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * A run's topics in one file: a ZIP archive with a manifest and an entry for each partition. The archive's comment is the
 * SHA-256 of every byte before it.
 */
public final class ExportFile {
    static final int FORMAT = 1;
    static final String MANIFEST = "rdmasim-run.json";
    static final String SEAL = "sha256:";
    static final int SEAL_BYTES = SEAL.length() + 64;

    /** The offset of the first entry's name in a ZIP archive. */
    private static final int FIRST_NAME_AT = 30;

    private static final byte[] ZIP_MAGIC = {'P', 'K'};

    private ExportFile() {}

    /** Tells whether a file starts like an export. The rest of the file is not checked. */
    public static boolean looksLikeOne(Path file) {
        byte[] start = start(file);
        return start.length == 0
                || Arrays.equals(start, 0, Math.min(start.length, 2), ZIP_MAGIC, 0, Math.min(start.length, 2))
                || namesManifest(start);
    }

    /** Opens an export. Throws if the file is truncated or damaged. */
    public static RecordedRun open(Path file) {
        try {
            verify(file);
            ZipFile zip = new ZipFile(file.toFile());
            try {
                return read(file, zip);
            } catch (IOException | RuntimeException e) {
                zip.close();
                throw e;
            }
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
    }

    /** Exports a run. If the run is still going, only the records stored so far are included. */
    public static void write(RecordedRun run, Path file) throws IOException {
        try (ExportWriter out =
                new ExportWriter(file, run.id(), run.modelVersion(), run.map().count())) {
            // The results are read first, so that a run is never finished in the file without all its packets.
            List<Partition> partitions = new ArrayList<>(Partition.all(run.map().count()));
            Collections.reverse(partitions);
            partitions.forEach(partition -> run.forEachRecord(partition, record -> out.add(partition, record)));
            out.finish();
        }
    }

    /** Returns the name of a partition's entry in the archive. These names are part of the format. */
    static String entryOf(Partition partition) {
        String topic = switch (partition.topic()) {
            case PACKETS -> "packets";
            case EVENTS -> "events";
            case CONTROL -> "control";
        };
        return topic + "-" + partition.shard();
    }

    static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every Java platform has SHA-256", e);
        }
    }

    /** Computes the checksum text of a file, over all but its last {@link #SEAL_BYTES} bytes. */
    static byte[] sealOf(Path file) throws IOException {
        MessageDigest digest = sha256();
        byte[] buffer = new byte[1 << 16];
        try (InputStream in = Files.newInputStream(file)) {
            for (long left = Files.size(file) - SEAL_BYTES; left > 0; left -= buffer.length) {
                digest.update(buffer, 0, in.readNBytes(buffer, 0, (int) Math.min(left, buffer.length)));
            }
        }
        return (SEAL + HexFormat.of().formatHex(digest.digest())).getBytes(US_ASCII);
    }

    private static RecordedRun read(Path file, ZipFile zip) throws IOException {
        JsonNode manifest = Json.read(entry(file, zip, MANIFEST));
        if (manifest.path("format").asInt() > FORMAT) {
            throw new BadInputException(
                    file.toString(),
                    "has format %s, from a later release; this one reads up to %s"
                            .formatted(manifest.path("format"), FORMAT));
        }
        return new RecordedRun(new Archive(file, zip, manifest.path("run_id").asText()));
    }

    private static void verify(Path file) throws IOException {
        long size = Files.size(file);
        byte[] seal = new byte[(int) Math.min(size, SEAL_BYTES)];
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(size - seal.length);
            in.readNBytes(seal, 0, seal.length);
        }
        boolean sealed = new String(seal, US_ASCII).startsWith(SEAL);
        if (sealed && Arrays.equals(seal, sealOf(file))) {
            return;
        }
        throw new BadInputException(
                file.toString(),
                sealed
                        ? "is damaged: its checksum does not match its contents"
                        : size <= FIRST_NAME_AT + MANIFEST.length() || namesManifest(start(file))
                                ? "is truncated, or its end is damaged: its %s bytes do not end with a checksum"
                                        .formatted(size)
                                : "is not an exported run");
    }

    private static byte[] start(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(FIRST_NAME_AT + MANIFEST.length());
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
    }

    private static boolean namesManifest(byte[] start) {
        return new String(start, US_ASCII).endsWith(MANIFEST);
    }

    private static InputStream entry(Path file, ZipFile zip, String name) throws IOException {
        ZipEntry entry = zip.getEntry(name);
        if (entry == null) {
            throw new BadInputException(file.toString(), "lacks its part " + name);
        }
        return new BufferedInputStream(zip.getInputStream(entry), 1 << 16);
    }

    private record Archive(Path file, ZipFile zip, String runId) implements RunLog {
        @Override
        public RecordSource read(Partition partition) {
            return new Entry(file, zip, entryOf(partition));
        }

        @Override
        public String nameOf(Partition partition) {
            return entryOf(partition) + " of " + file;
        }

        @Override
        public void close() {
            try {
                zip.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static final class Entry implements RecordSource {
        private final Path file;
        private final String name;
        private final InputStream in;
        private long offset = -1;

        Entry(Path file, ZipFile zip, String name) {
            this.file = file;
            this.name = name;
            try {
                in = entry(file, zip, name);
            } catch (IOException e) {
                throw BadInputException.of(file, e);
            }
        }

        @Override
        public @Nullable LogRecord poll(Duration wait) {
            return nextStored();
        }

        @Override
        public @Nullable LogRecord nextStored() {
            try {
                offset++;
                ExportedRecord record = ExportedRecord.parseDelimitedFrom(in);
                return record == null
                        ? null
                        : new LogRecord(record.hasKey() ? record.getKey() : null, record.getValue());
            } catch (IOException e) {
                throw damaged(e);
            }
        }

        @Override
        public RuntimeException damaged(Exception cause) {
            return new BadInputException(
                    file.toString(), "record %s of %s is damaged: %s".formatted(offset, name, cause.getMessage()));
        }

        @Override
        public void close() {
            try {
                in.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
