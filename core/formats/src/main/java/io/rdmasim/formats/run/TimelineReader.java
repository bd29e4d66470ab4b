package io.rdmasim.formats.run;

import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.TimelineHeader;
import io.rdmasim.sim.observe.Observation;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;

/** Reads the events of a run's folder. */
public final class TimelineReader implements Closeable {
    private final InputStream in;
    private final List<String> nodes;

    public TimelineReader(Path runFolder) throws IOException {
        in = new GZIPInputStream(Files.newInputStream(runFolder.resolve(RunFolder.EVENTS_FILE)), 1 << 16);
        TimelineHeader header = TimelineHeader.parseDelimitedFrom(in);
        if (header == null || header.getFormat() > TimelineWriter.FORMAT) {
            in.close();
            throw new IOException(header == null ? "it is empty" : "it was written by a later release");
        }
        nodes = header.getNodesList();
    }

    /** Names, by node number. */
    public List<String> nodes() {
        return nodes;
    }

    public void forEach(Consumer<Observation.Occurrence> taker) throws IOException {
        ObservationBatch batch;
        do {
            batch = ObservationBatch.parseDelimitedFrom(in);
            if (batch == null) {
                throw new EOFException("it ends before the run does");
            }
            ObservationCodec.decode(batch).forEach(event -> taker.accept((Observation.Occurrence) event));
        } while (!batch.getLast());
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
