package io.rdmasim.formats.codec;

import static io.rdmasim.formats.codec.ObservationCodec.require;

import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.formats.Printable;
import io.rdmasim.proto.EventKind;
import io.rdmasim.proto.ObservationRecord;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.EventType;
import io.rdmasim.sim.event.Field;
import io.rdmasim.sim.event.Unit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the events of one kind from one batch. Fields and labels are matched by name, so their order in a record or an
 * enum may change. A kind whose fields are not those of its record is refused, so that nothing is lost or made up.
 */
final class KindReader {
    /** The position of a field among an event's stored values, and the labels that those values stand for, if any. */
    record Column(int index, List<String> labels) {}

    private final EventType type;
    private final int nodes;
    private final int width;

    // These are indexed by field: the index of its column, and the component's value for each of the column's labels.
    private final int[] indexes;
    private final @Nullable Object[][] labelled;

    KindReader(EventKind kind, int nodes) throws InvalidProtocolBufferException {
        this.nodes = nodes;
        String name = Printable.of(kind.getName());
        type = EventType.named(kind.getName(), kind.getDetail())
                .orElseThrow(() -> new InvalidProtocolBufferException("this release knows no event '" + name + "'"));
        width = kind.getFieldsCount();
        Map<String, Column> columns = new HashMap<>();
        for (int index = 0; index < width; index++) {
            columns.put(
                    kind.getFields(index).getName(),
                    new Column(index, kind.getFields(index).getLabelsList()));
        }
        Model5Records.convert(type, columns);

        indexes = new int[type.fields().size()];
        labelled = new Object[indexes.length][];
        for (int index = 0; index < indexes.length; index++) {
            Field field = type.fields().get(index);
            if (field.unit() != Unit.TEXT) {
                Column column = columns.remove(field.name());
                if (column == null) {
                    throw new InvalidProtocolBufferException("its " + name + " events lack the field " + field.name());
                }
                indexes[index] = column.index;
                labelled[index] = column.labels.stream().map(field::fromText).toArray();
            }
        }
        require(columns.isEmpty(), "its " + name + " events have a field that this release does not know");
    }

    Event read(long time, ObservationRecord record) throws InvalidProtocolBufferException {
        require(record.getValuesCount() == width, "an event does not have one value for each field");
        Object[] values = new Object[indexes.length];
        for (int index = 0; index < values.length; index++) {
            Object value = valueOf(index, record);
            if (value == null) {
                throw new InvalidProtocolBufferException("one of its %s events has an unknown value for %s"
                        .formatted(type.name(), type.fields().get(index).name()));
            }
            values[index] = value;
        }
        return type.create(time, record.getNode(), values);
    }

    /** Returns the value of a field, or null if the stored value is not one that the field can have. */
    private @Nullable Object valueOf(int index, ObservationRecord record) throws InvalidProtocolBufferException {
        Field field = type.fields().get(index);
        if (field.unit() == Unit.TEXT) {
            return record.getText();
        }
        long stored = record.getValues(indexes[index]);
        if (field.unit() == Unit.LABEL) {
            return stored >= 0 && stored < labelled[index].length ? labelled[index][(int) stored] : null;
        }
        return field.fromNumber(field.unit() == Unit.ADDRESS ? Model5Records.address(stored, nodes) : stored);
    }
}
