package io.rdmasim.formats.run;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.TimelineHeader;
import io.rdmasim.sim.observe.Observation;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** Reads the events of a run's folder. */
final class TimelineReader implements Timeline {
    private final Path file;
    private final InputStream in;
    private final TimelineHeader header;
    private Iterator<Observation> batch = Collections.emptyIterator();
    private boolean last;

    TimelineReader(Path runFolder) {
        file = runFolder.resolve(RunFolder.EVENTS_FILE);
        try {
            in = new GZIPInputStream(Files.newInputStream(file), 1 << 16);
            TimelineHeader first = TimelineHeader.parseDelimitedFrom(in);
            if (first == null || first.getFormat() > TimelineWriter.FORMAT) {
                in.close();
                throw new IOException(first == null ? "it is empty" : "it was written by a later release");
            }
            header = first;
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
    }

    TimelineHeader header() {
        return header;
    }

    @Override
    public @Nullable Occurrence next() {
        try {
            while (!batch.hasNext() && !last) {
                ObservationBatch read = ObservationBatch.parseDelimitedFrom(in);
                if (read == null) {
                    throw new EOFException("it ends before the run does");
                }
                last = read.getLast();
                if (read.getObservationsList().stream()
                        .anyMatch(record -> !record.getFrame().isEmpty())) {
                    throw new IOException("it holds a packet among its events");
                }
                batch = ObservationCodec.decode(read, header.getNodesCount()).iterator();
            }
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
        return batch.hasNext() ? (Occurrence) batch.next() : null;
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
