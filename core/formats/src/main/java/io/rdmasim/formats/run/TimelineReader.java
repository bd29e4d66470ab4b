package io.rdmasim.formats.run;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.TimelineHeader;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** Reads the first batches of an {@link EventsFile}. */
final class TimelineReader implements Timeline {
    private final Path file;
    private final InputStream in;
    private final int nodes;
    private Iterator<Observation> batch = Collections.emptyIterator();
    private long batchesLeft;

    TimelineReader(Path file, long batches) {
        this.file = file;
        batchesLeft = batches;
        try {
            in = new GZIPInputStream(Files.newInputStream(file), 1 << 16);
            nodes = present(TimelineHeader.parseDelimitedFrom(in)).getNodesCount();
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
    }

    @Override
    public @Nullable Event next() {
        try {
            for (; !batch.hasNext() && batchesLeft > 0; batchesLeft--) {
                ObservationBatch read = present(ObservationBatch.parseDelimitedFrom(in));
                if (read.getObservationsList().stream()
                        .anyMatch(record -> !record.getFrame().isEmpty())) {
                    throw new IOException("it holds a packet among its events");
                }
                batch = ObservationCodec.decode(read, nodes).iterator();
            }
        } catch (IOException e) {
            throw BadInputException.of(file, e);
        }
        return batch.hasNext() ? (Event) batch.next() : null;
    }

    @Override
    public void close() {
        try {
            in.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static <T> T present(@Nullable T message) throws IOException {
        if (message == null) {
            throw new IOException("it was cut short while it was being read");
        }
        return message;
    }
}
