package io.rdmasim.formats.codec;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import io.rdmasim.proto.EventKind;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.ObservationRecord;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.EventType;
import io.rdmasim.sim.event.Observation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Encodes and decodes batches of events and captured packets. A batch describes each kind of event that it holds. */
public final class ObservationCodec {
    private ObservationCodec() {}

    /** The observations must be in the order of time. */
    public static ObservationBatch encode(List<? extends Observation> observations, boolean last) {
        ObservationBatch.Builder batch = ObservationBatch.newBuilder().setLast(last);
        Map<EventType, KindWriter> kinds = new LinkedHashMap<>();
        long time = 0;
        for (Observation observation : observations) {
            ObservationRecord.Builder record = ObservationRecord.newBuilder()
                    .setDelay(observation.time() - time)
                    .setNode(observation.node());
            time = observation.time();
            if (observation instanceof Event event) {
                kinds.computeIfAbsent(event.type(), type -> new KindWriter(type, kinds.size()))
                        .write(event, record);
            } else {
                record.setFrame(UnsafeByteOperations.unsafeWrap(((Observation.Capture) observation).bytes()));
            }
            batch.addObservations(record);
        }
        kinds.values().forEach(kind -> batch.addKinds(kind.description()));
        return batch.build();
    }

    /** Decodes a batch. {@code nodes} is the number of nodes in the fabric. */
    public static List<Observation> decode(ObservationBatch batch, int nodes) throws InvalidProtocolBufferException {
        List<KindReader> kinds = new ArrayList<>();
        for (EventKind kind : batch.getKindsList()) {
            kinds.add(new KindReader(kind, nodes));
        }
        List<Observation> observations = new ArrayList<>(batch.getObservationsCount());
        long time = 0;
        for (ObservationRecord record : batch.getObservationsList()) {
            time += record.getDelay();
            require(record.getDelay() >= 0 && time >= 0, "its times run backwards");
            requireNode(record.getNode(), nodes);
            if (record.getFrame().isEmpty()) {
                require(record.getKind() >= 0 && record.getKind() < kinds.size(), "an event is of no known kind");
                observations.add(kinds.get(record.getKind()).read(time, record));
            } else {
                observations.add(new Observation.Capture(
                        time, record.getNode(), record.getFrame().toByteArray()));
            }
        }
        return observations;
    }

    static void requireNode(int node, int nodes) throws InvalidProtocolBufferException {
        require(node >= 0 && node < nodes, "it names a node that the fabric does not have");
    }

    static void require(boolean sound, String damage) throws InvalidProtocolBufferException {
        if (!sound) {
            throw new InvalidProtocolBufferException(damage);
        }
    }
}
