package io.rdmasim.formats.codec;

import io.rdmasim.proto.EventField;
import io.rdmasim.proto.EventKind;
import io.rdmasim.proto.ObservationRecord;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.EventType;
import io.rdmasim.sim.event.Field;
import io.rdmasim.sim.event.Recorded;
import io.rdmasim.sim.event.Unit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes the events of one kind into one batch, and then describes that kind. */
final class KindWriter {
    private final EventType type;
    private final int index;

    /** The strings that each field has had in this batch. They are its labels. */
    private final Map<Field, List<String>> strings = new HashMap<>();

    /** Creates a writer. {@code index} is the kind's position in the batch. */
    KindWriter(EventType type, int index) {
        this.type = type;
        this.index = index;
    }

    void write(Event event, ObservationRecord.Builder record) {
        record.setKind(index);
        for (Field field : type.fields()) {
            if (field.unit() == Unit.TEXT) {
                record.setText(field.text(event));
            } else {
                record.addValues(field.isString() ? labelOf(field, field.text(event)) : field.number(event));
            }
        }
    }

    EventKind description() {
        EventKind.Builder kind =
                EventKind.newBuilder().setName(type.name()).setDetail(type.recorded() == Recorded.WHEN_TRACED);
        for (Field field : type.fields()) {
            EventField.Builder stored = EventField.newBuilder().setName(field.name());
            switch (field.unit()) {
                case NUMBER, UNSIGNED, CODE -> kind.addFields(stored);
                case TIME, ADDRESS -> kind.addFields(stored.setUnit(field.unit().name()));
                case LABEL -> kind.addFields(stored.addAllLabels(strings.getOrDefault(field, field.labels())));
                case TEXT -> {}
            }
        }
        return kind.build();
    }

    private int labelOf(Field field, String text) {
        List<String> labels = strings.computeIfAbsent(field, unused -> new ArrayList<>());
        if (!labels.contains(text)) {
            labels.add(text);
        }
        return labels.indexOf(text);
    }
}
