package io.rdmasim.formats.run;

import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.proto.TimelineHeader;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.observe.Observation;
import io.rdmasim.sim.scenario.Scenario;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** Writes an events file: gzip around length-delimited messages, a header and then batches. */
public final class TimelineWriter implements Closeable {
    static final int FORMAT = 1;
    private static final int BATCH = 8192;

    private final OutputStream out;
    private final List<Observation.Occurrence> batch = new ArrayList<>();

    TimelineWriter(Path file, Topology topology, boolean replay) throws IOException {
        out = new GZIPOutputStream(Files.newOutputStream(file), 1 << 16) {
            {
                def.setLevel(Deflater.BEST_SPEED);
            }
        };
        TimelineHeader.newBuilder()
                .setFormat(FORMAT)
                .setReplay(replay)
                .setModelVersion(Scenario.MODEL_VERSION)
                .addAllNodes(
                        topology.nodes().stream().map(Topology.NodeSpec::name).toList())
                .build()
                .writeDelimitedTo(out);
    }

    public void write(Observation.Occurrence event) throws IOException {
        batch.add(event);
        if (batch.size() == BATCH) {
            flush(false);
        }
    }

    @Override
    public void close() throws IOException {
        try (out) {
            flush(true);
        }
    }

    private void flush(boolean last) throws IOException {
        ObservationCodec.encode(batch, last).writeDelimitedTo(out);
        batch.clear();
    }
}
