package io.rdmasim.bus;

import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.formats.run.Timeline;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.sim.observe.Observation;
import io.rdmasim.sim.observe.Observation.Occurrence;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** The shards' observations as one timeline. */
final class MergedTimeline implements Timeline {
    private static final class Part {
        final MessageReader reader;
        final ArrayDeque<Observation> batch = new ArrayDeque<>();

        Part(MessageReader reader) {
            this.reader = reader;
        }

        boolean hasMore() {
            while (batch.isEmpty()) {
                MessageReader.Envelope envelope = reader.nextStored();
                if (envelope == null) {
                    return false;
                }
                batch.addAll(ObservationCodec.decode(reader.parse(envelope, ObservationBatch.parser())));
            }
            return true;
        }
    }

    private final List<MessageReader> readers;
    private final List<Part> unsorted = new ArrayList<>();
    private final PriorityQueue<Part> earliest =
            new PriorityQueue<>(Comparator.comparing(part -> part.batch.element(), Observation.TIMELINE));

    MergedTimeline(List<MessageReader> readers) {
        this.readers = readers;
        readers.forEach(reader -> unsorted.add(new Part(reader)));
    }

    @Nullable
    Observation nextObservation() {
        for (Part part : unsorted) {
            if (part.hasMore()) {
                earliest.add(part);
            }
        }
        unsorted.clear();
        Part first = earliest.poll();
        if (first == null) {
            return null;
        }
        unsorted.add(first);
        return first.batch.remove();
    }

    @Override
    public @Nullable Occurrence next() {
        Observation next;
        do {
            next = nextObservation();
        } while (next instanceof Observation.Capture);
        return (Occurrence) next;
    }

    @Override
    public void close() {
        readers.forEach(MessageReader::close);
    }
}
