package io.rdmasim.formats.codec;

import com.google.protobuf.UnsafeByteOperations;
import io.rdmasim.proto.EventField;
import io.rdmasim.proto.EventKind;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.ObservationRecord;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.Observation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Events and captured packets to and from their batches. */
public final class ObservationCodec {
    private ObservationCodec() {}

    public static ObservationBatch encode(List<? extends Observation> observations, boolean last) {
        ObservationBatch.Builder batch = ObservationBatch.newBuilder().setLast(last);
        Map<EventType, Integer> kinds = new HashMap<>();
        long time = 0;
        for (Observation observation : observations) {
            ObservationRecord.Builder record = ObservationRecord.newBuilder()
                    .setDelay(observation.time() - time)
                    .setNode(observation.node());
            time = observation.time();
            if (observation instanceof Observation.Occurrence event) {
                record.setKind(kinds.computeIfAbsent(
                        event.type(),
                        unused -> batch.addKinds(encode(event.type())).getKindsCount() - 1));
                for (int field = 0; field < event.type().fields().size(); field++) {
                    record.addValues(event.value(field));
                }
                record.setText(event.text());
            } else {
                record.setFrame(UnsafeByteOperations.unsafeWrap(((Observation.Capture) observation).bytes()));
            }
            batch.addObservations(record);
        }
        return batch.build();
    }

    public static List<Observation> decode(ObservationBatch batch) {
        List<EventType> kinds =
                batch.getKindsList().stream().map(ObservationCodec::decode).toList();
        List<Observation> observations = new ArrayList<>(batch.getObservationsCount());
        long time = 0;
        for (ObservationRecord record : batch.getObservationsList()) {
            time += record.getDelay();
            observations.add(
                    record.getFrame().isEmpty()
                            ? new Observation.Occurrence(
                                    time,
                                    record.getNode(),
                                    kinds.get(record.getKind()),
                                    record.getValuesList().stream()
                                            .mapToLong(value -> value)
                                            .toArray(),
                                    record.getText())
                            : new Observation.Capture(
                                    time, record.getNode(), record.getFrame().toByteArray()));
        }
        return observations;
    }

    private static EventKind encode(EventType type) {
        EventKind.Builder kind = EventKind.newBuilder().setName(type.name()).setDetail(!type.isNotable());
        type.fields()
                .forEach(field -> kind.addFields(EventField.newBuilder()
                        .setName(field.name())
                        .addAllLabels(field.labels())
                        .setUnit(
                                field.unit() == EventType.Unit.NUMBER
                                        ? ""
                                        : field.unit().name())));
        return kind.build();
    }

    private static EventType decode(EventKind kind) {
        EventType.Field[] fields = kind.getFieldsList().stream()
                .map(field -> new EventType.Field(field.getName(), field.getLabelsList(), unit(field.getUnit())))
                .toArray(EventType.Field[]::new);
        return kind.getDetail() ? EventType.detail(kind.getName(), fields) : EventType.notable(kind.getName(), fields);
    }

    /** One that a later release knows reads as a number. */
    private static EventType.Unit unit(String name) {
        return Stream.of(EventType.Unit.values())
                .filter(unit -> unit.name().equals(name))
                .findFirst()
                .orElse(EventType.Unit.NUMBER);
    }
}
