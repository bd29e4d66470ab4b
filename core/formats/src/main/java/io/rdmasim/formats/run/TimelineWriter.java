package io.rdmasim.formats.run;

import com.google.protobuf.MessageLite;
import io.rdmasim.api.Time;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.proto.TimelineHeader;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.TextEvent;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.scenario.Scenario;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/**
 * Writes an events file: length-delimited messages, a header and then batches. Each is a gzip member with its own checksum,
 * so that what a killed run leaves can be verified. Where a batch ends depends only on the events, and so do the bytes.
 */
public final class TimelineWriter implements Closeable {
    static final int FORMAT = 1;
    private static final int MAX_EVENTS = 8192;
    private static final int MAX_CHARACTERS = 1 << 20;

    /** A batch covers at most this time plus a sixteenth of the time before it, so that a quiet run reaches the disk too. */
    private static final long SPAN = 10 * Time.MILLISECOND;

    private final Path file;
    private final OutputStream out;
    private final List<Event> batch = new ArrayList<>();
    private long characters;
    private long batches;

    TimelineWriter(Path file, Topology topology, boolean replay) throws IOException {
        this.file = file;
        out = Files.newOutputStream(file);
        writeMember(TimelineHeader.newBuilder()
                .setFormat(FORMAT)
                .setReplay(replay)
                .setModelVersion(Scenario.MODEL_VERSION)
                .addAllNodes(
                        topology.nodes().stream().map(Topology.NodeSpec::name).toList())
                .build());
    }

    public void write(Event event) throws IOException {
        if (!batch.isEmpty() && isFullBefore(event.time())) {
            flush(false);
        }
        batch.add(event);
        characters += event instanceof TextEvent line ? line.text().length() : 0;
    }

    /** Reads back the events that were written. The writer must have been closed. */
    public Timeline written() {
        return new TimelineReader(file, batches);
    }

    @Override
    public void close() throws IOException {
        try (out) {
            flush(true);
        }
    }

    private boolean isFullBefore(long time) {
        long start = batch.get(0).time();
        return batch.size() == MAX_EVENTS || characters > MAX_CHARACTERS || time - start > SPAN + start / 16;
    }

    private void flush(boolean last) throws IOException {
        writeMember(ObservationCodec.encode(batch, last));
        batches++;
        batch.clear();
        characters = 0;
    }

    private void writeMember(MessageLite message) throws IOException {
        ByteArrayOutputStream member = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(member, 1 << 16) {
            {
                def.setLevel(Deflater.BEST_SPEED);
            }
        }) {
            message.writeDelimitedTo(gzip);
        }
        member.writeTo(out);
    }
}
