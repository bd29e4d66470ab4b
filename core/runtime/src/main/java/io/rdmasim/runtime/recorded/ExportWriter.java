package io.rdmasim.runtime.recorded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.Json;
import io.rdmasim.proto.ExportedRecord;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes an {@link ExportFile}. Records of different partitions may come in any order. The file appears only once it is whole. */
final class ExportWriter implements Closeable {
    private final Path file;
    private final Path drafts;
    private final Map<String, Object> manifest = new LinkedHashMap<>();
    private final Map<String, OutputStream> parts = new TreeMap<>();

    ExportWriter(Path file, String runId, int modelVersion, int shards) throws IOException {
        this.file = file;
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        drafts = Files.createTempDirectory(Files.createDirectories(folder), ".export");
        manifest.put("format", ExportFile.FORMAT);
        manifest.put("run_id", runId);
        manifest.put("model_version", modelVersion);
        for (Partition partition : Partition.all(shards)) {
            String name = ExportFile.entryOf(partition);
            parts.put(name, new BufferedOutputStream(Files.newOutputStream(drafts.resolve(name)), 1 << 16));
        }
    }

    void add(Partition partition, LogRecord stored) {
        ExportedRecord.Builder record = ExportedRecord.newBuilder().setValue(stored.value());
        Optional.ofNullable(stored.key()).ifPresent(record::setKey);
        try {
            record.build().writeDelimitedTo(requireNonNull(parts.get(ExportFile.entryOf(partition))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void finish() throws IOException {
        Path draft = drafts.resolve("archive");
        try (ZipOutputStream zip =
                new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(draft), 1 << 16))) {
            zip.setLevel(Deflater.BEST_SPEED);
            zip.setComment(" ".repeat(ExportFile.SEAL_BYTES));
            zip.putNextEntry(new ZipEntry(ExportFile.MANIFEST));
            zip.write(Json.pretty(manifest).getBytes(UTF_8));
            for (Map.Entry<String, OutputStream> part : parts.entrySet()) {
                part.getValue().close();
                zip.putNextEntry(new ZipEntry(part.getKey()));
                Files.copy(drafts.resolve(part.getKey()), zip);
            }
        }
        try (SeekableByteChannel end = Files.newByteChannel(draft, StandardOpenOption.WRITE)) {
            end.position(end.size() - ExportFile.SEAL_BYTES).write(ByteBuffer.wrap(ExportFile.sealOf(draft)));
        }
        Files.move(draft, file);
    }

    @Override
    public void close() throws IOException {
        for (Map.Entry<String, OutputStream> part : parts.entrySet()) {
            part.getValue().close();
            Files.delete(drafts.resolve(part.getKey()));
        }
        Files.deleteIfExists(drafts.resolve("archive"));
        Files.delete(drafts);
    }
}
