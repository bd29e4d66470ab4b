package io.rdmasim.kafka;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.runtime.recorded.LogRecord;
import io.rdmasim.runtime.recorded.RecordSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.record.FileRecords;
import org.apache.kafka.common.record.Record;
import org.apache.kafka.common.record.RecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * The records of one partition, from the segment files in its folder. Kafka's classes for those files are not a public
 * API, and only this class uses them.
 *
 * <p>A broker that is killed can leave half a batch at the end. As in Kafka's own recovery, the partition ends before
 * that. Anything that is unreadable below the high watermark is damage.
 */
final class SegmentReader implements RecordSource {
    private final Path folder;
    private final long watermark;
    private final Deque<Path> segments;
    private @Nullable FileRecords segment;
    private Iterator<? extends RecordBatch> batches = Collections.emptyIterator();
    private Iterator<Record> records = Collections.emptyIterator();
    private long nextOffset;

    SegmentReader(Path folder, long watermark) {
        this.folder = folder;
        this.watermark = watermark;
        // A segment is named after its first offset, with leading zeros.
        try (Stream<Path> files = Files.list(folder)) {
            segments = files.filter(file -> file.toString().endsWith(".log"))
                    .sorted()
                    .collect(Collectors.toCollection(ArrayDeque::new));
        } catch (IOException e) {
            throw BadInputException.of(folder, e);
        }
    }

    @Override
    public @Nullable LogRecord poll(Duration wait) {
        return nextStored();
    }

    @Override
    public @Nullable LogRecord nextStored() {
        while (!records.hasNext()) {
            if (!nextBatch()) {
                if (nextOffset < watermark) {
                    throw missing();
                }
                return null;
            }
        }
        Record record = records.next();
        if (record.offset() != nextOffset) {
            throw missing();
        }
        nextOffset++;
        if (!record.hasValue()) {
            throw damaged(new InvalidProtocolBufferException("it has no value"));
        }
        return new LogRecord(
                record.hasKey() ? UnsafeByteOperations.unsafeWrap(record.key()) : null,
                UnsafeByteOperations.unsafeWrap(record.value()));
    }

    @Override
    public RuntimeException damaged(Exception cause) {
        return damagedAt(nextOffset - 1, cause);
    }

    @Override
    public void close() {
        try {
            if (segment != null) {
                // FileRecords.close would trim the file.
                segment.closeHandlers();
            }
        } catch (IOException e) {
            throw BadInputException.of(folder, e);
        }
    }

    /** Moves to the next whole batch, and returns false if there is none. */
    private boolean nextBatch() {
        try {
            while (!batches.hasNext()) {
                if (segments.isEmpty()) {
                    return false;
                }
                openSegment(segments.remove());
            }
            RecordBatch batch = batches.next();
            batch.ensureValid();
            records = batch.iterator();
            return true;
        } catch (KafkaException e) {
            if (nextOffset < watermark || !segments.isEmpty()) {
                throw damagedAt(nextOffset, e);
            }
            batches = Collections.emptyIterator();
            return false;
        }
    }

    private void openSegment(Path file) {
        close();
        try {
            segment = FileRecords.open(file.toFile(), /* mutable= */ false);
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
        batches = segment.batches().iterator();
    }

    private BadInputException missing() {
        return new BadInputException(
                folder.toString(), "has been truncated: its records from offset " + nextOffset + " are missing");
    }

    private BadInputException damagedAt(long offset, Exception cause) {
        return new BadInputException(
                folder.toString(), "the record at offset " + offset + " is damaged: " + cause.getMessage());
    }
}
