package io.rdmasim.sim.observe;

import io.rdmasim.sim.engine.Digest;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A kind of event and its fields. Each layer declares its own; records carry them, so old ones stay readable. */
public final class EventType {
    /** What a field's number stands for. */
    public enum Unit {
        NUMBER,
        /** An instant or a span, in picoseconds. */
        TIME,
        /** See {@link Address}. */
        ADDRESS
    }

    /** A number, or the index of one of {@code labels} if there are any. */
    public record Field(String name, List<String> labels, Unit unit) {
        public static Field number(String name) {
            return new Field(name, List.of(), Unit.NUMBER);
        }

        public static Field time(String name) {
            return new Field(name, List.of(), Unit.TIME);
        }

        public static Field address(String name) {
            return new Field(name, List.of(), Unit.ADDRESS);
        }

        public static Field choice(String name, Enum<?>[] values) {
            return new Field(name, Arrays.stream(values).map(Object::toString).toList(), Unit.NUMBER);
        }

        /** Always this label. It needs no value if it comes last. */
        public static Field constant(String name, String label) {
            return new Field(name, List.of(label), Unit.NUMBER);
        }
    }

    private final String name;
    private final List<Field> fields;
    private final boolean notable;
    private final long fingerprint;

    private EventType(String name, boolean notable, List<Field> fields) {
        this.name = name;
        this.notable = notable;
        this.fields = fields;
        fingerprint = Digest.fold(Digest.EMPTY, name);
    }

    /** Recorded in every run. */
    public static EventType notable(String name, Field... fields) {
        return new EventType(name, true, List.of(fields));
    }

    /** Recorded only when tracing. */
    public static EventType detail(String name, Field... fields) {
        return new EventType(name, false, List.of(fields));
    }

    /** A notable event about one side of a connection: these fields, then those of {@link Side} that they lack. */
    public static EventType ofSide(String name, Field... fields) {
        return new EventType(
                name,
                true,
                Stream.concat(Stream.of(fields), Side.FIELDS.stream())
                        .distinct()
                        .toList());
    }

    public String name() {
        return name;
    }

    public List<Field> fields() {
        return fields;
    }

    public boolean isNotable() {
        return notable;
    }

    /** -1 if it has no such field. */
    public int indexOf(String field) {
        for (int index = 0; index < fields.size(); index++) {
            if (fields.get(index).name.equals(field)) {
                return index;
            }
        }
        return -1;
    }

    /** One that was read from a record is the same kind as the one that was written. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof EventType type
                && name.equals(type.name)
                && notable == type.notable
                && fields.equals(type.fields);
    }

    @Override
    public int hashCode() {
        return (int) fingerprint;
    }

    long fingerprint() {
        return fingerprint;
    }
}
