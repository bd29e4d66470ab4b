package io.rdmasim.runtime.recorded;

import io.rdmasim.api.Time;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.Samples;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Merges the shards' observations into one timeline. It reads only from the shard that is furthest behind, which keeps
 * memory use low.
 */
public final class MergedTimeline implements Timeline {
    private static final class Part {
        final MessageReader reader;
        final ArrayDeque<Observation> batch = new ArrayDeque<>();

        /** No unread observation of this shard is earlier than this time. */
        long until;

        Part(MessageReader reader) {
            this.reader = reader;
        }

        long time() {
            return batch.isEmpty() ? until : batch.element().time();
        }

        /** Returns the node of the next observation, or -1 if none is read yet, since an unread one may sort first. */
        int node() {
            return batch.isEmpty() ? -1 : batch.element().node();
        }
    }

    private static final Comparator<Part> EARLIEST =
            Comparator.comparingLong(Part::time).thenComparingInt(Part::node);

    private final List<Part> parts;
    private final int nodes;
    private Consumer<Samples> sampled = samples -> {};

    MergedTimeline(List<MessageReader> readers, int nodes) {
        this.nodes = nodes;
        parts = readers.stream().map(Part::new).toList();
    }

    /** Has the shards' samples passed on as their batches are read. Those of a time come before that time is {@link #reached}. */
    public void onSamples(Consumer<Samples> consumer) {
        sampled = consumer;
    }

    /**
     * Returns the next observation, or null if all shards have ended or the slowest sends nothing within {@code wait}.
     */
    public @Nullable Observation poll(Duration wait) {
        return next(reader -> reader.poll(wait), false);
    }

    /** Returns the next stored observation, or null after the last. */
    public @Nullable Observation nextStored() {
        return next(MessageReader::nextStored, true);
    }

    /** Returns the time before which all observations have been returned, or {@link Time#NEVER} at the end. */
    public long reached() {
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
            if (batch.hasSamples()) {
                sampled.accept(first.reader.decode(batch.getSamples(), nodes));
            }
            first.until = batch.getLast() ? Time.NEVER : batch.getUntil();
        }
        return null;
    }
}
