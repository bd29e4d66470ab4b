package io.rdmasim.bus;

import io.rdmasim.api.Time;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The shards' observations as one timeline. It reads a shard only when that one is the furthest behind, so it holds little. */
final class MergedTimeline implements Timeline {
    private static final class Part {
        final MessageReader reader;
        final ArrayDeque<Observation> batch = new ArrayDeque<>();

        /** Nothing that is still to be read is earlier. */
        long until;

        Part(MessageReader reader) {
            this.reader = reader;
        }

        long time() {
            return batch.isEmpty() ? until : batch.element().time();
        }

        /** What has not been read yet may come first at its instant. */
        int node() {
            return batch.isEmpty() ? -1 : batch.element().node();
        }
    }

    private static final Comparator<Part> EARLIEST =
            Comparator.comparingLong(Part::time).thenComparingInt(Part::node);

    private final List<Part> parts;
    private final int nodes;

    MergedTimeline(List<MessageReader> readers, int nodes) {
        this.nodes = nodes;
        parts = readers.stream().map(Part::new).toList();
    }

    /** Null if the shard that is furthest behind is silent for this long, or all have ended. */
    @Nullable
    Observation poll(Duration wait) {
        return next(reader -> reader.poll(wait), false);
    }

    /** Null after the last one that is stored. */
    @Nullable
    Observation nextStored() {
        return next(MessageReader::nextStored, true);
    }

    /** Every observation before this time has been given. {@link Time#NEVER} at the end. */
    long reached() {
        return Collections.min(parts, EARLIEST).time();
    }

    @Override
    public @Nullable Event next() {
        Observation next;
        do {
            next = nextStored();
        } while (next instanceof Observation.Capture);
        return (Event) next;
    }

    @Override
    public void close() {
        parts.forEach(part -> part.reader.close());
    }

    private @Nullable Observation next(
            Function<MessageReader, MessageReader.@Nullable Envelope> read, boolean silenceEnds) {
        for (Part first = Collections.min(parts, EARLIEST);
                first.time() != Time.NEVER;
                first = Collections.min(parts, EARLIEST)) {
            if (!first.batch.isEmpty()) {
                return first.batch.remove();
            }
            MessageReader.Envelope envelope = read.apply(first.reader);
            if (envelope == null && !silenceEnds) {
                return null;
            }
            ObservationBatch batch = envelope == null
                    ? ObservationBatch.newBuilder().setLast(true).build()
                    : first.reader.parse(envelope, ObservationBatch.parser());
            first.batch.addAll(first.reader.decode(batch, nodes));
            first.until = batch.getLast() ? Time.NEVER : batch.getUntil();
        }
        return null;
    }
}
