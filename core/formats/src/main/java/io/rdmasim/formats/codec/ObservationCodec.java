package io.rdmasim.formats.codec;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import io.rdmasim.proto.EventField;
import io.rdmasim.proto.EventKind;
import io.rdmasim.proto.ObservationBatch;
import io.rdmasim.proto.ObservationRecord;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.observe.Address;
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

    /** {@code nodes} is how many the fabric has. */
    public static List<Observation> decode(ObservationBatch batch, int nodes) throws InvalidProtocolBufferException {
        List<EventType> kinds =
                batch.getKindsList().stream().map(ObservationCodec::decode).toList();
        List<Observation> observations = new ArrayList<>(batch.getObservationsCount());
        long time = 0;
        for (ObservationRecord record : batch.getObservationsList()) {
            time += record.getDelay();
            require(record.getDelay() >= 0 && time >= 0, "its times run backwards");
            require(record.getNode() >= 0 && record.getNode() < nodes, "it names a node that the fabric does not have");
            observations.add(
                    record.getFrame().isEmpty()
                            ? occurrence(time, record, kinds, nodes)
                            : new Observation.Capture(
                                    time, record.getNode(), record.getFrame().toByteArray()));
        }
        return observations;
    }

    private static Observation occurrence(long time, ObservationRecord record, List<EventType> kinds, int nodes)
            throws InvalidProtocolBufferException {
        require(record.getKind() >= 0 && record.getKind() < kinds.size(), "an event is of no known kind");
        EventType type = kinds.get(record.getKind());
        long[] values =
                record.getValuesList().stream().mapToLong(value -> value).toArray();
        for (int index = 0; index < Math.min(values.length, type.fields().size()); index++) {
            EventType.Field field = type.fields().get(index);
            long value = values[index];
            require(
                    field.labels().isEmpty()
                            || (value >= 0 && value < field.labels().size()),
                    "a value has no label");
            if (field.unit() == EventType.Unit.ADDRESS && value <= Address.ofNode(nodes)) {
                // Model 5 recorded an address that no host has as the node that would have had it.
                require(value >= Address.ofNode(Addresses.MAX_NODE), "an address is of no node");
                values[index] = Address.ofUnowned(Addresses.ipv4(Address.node(value)));
            }
        }
        return new Observation.Occurrence(time, record.getNode(), type, values, record.getText());
    }

    private static void require(boolean sound, String damage) throws InvalidProtocolBufferException {
        if (!sound) {
            throw new InvalidProtocolBufferException(damage);
        }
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
