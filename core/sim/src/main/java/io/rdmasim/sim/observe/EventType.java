package io.rdmasim.sim.observe;

import io.rdmasim.sim.engine.Digest;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A kind of event and its fields. Each layer declares its own; records carry them, so old ones stay readable. */
public final class EventType {
    /** A number, or the index of one of {@code labels} if there are any. */
    public record Field(String name, List<String> labels) {
        public static Field number(String name) {
            return new Field(name, List.of());
        }

        public static Field choice(String name, Enum<?>[] values) {
            return new Field(name, Arrays.stream(values).map(Object::toString).toList());
        }

        /** Always this label. It may follow the three fields that have values. */
        public static Field constant(String name, String label) {
            return new Field(name, List.of(label));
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

    /** Part of the digest, but recorded only when tracing. */
    public static EventType detail(String name, Field... fields) {
        return new EventType(name, false, List.of(fields));
    }

    public String name() {
        return name;
    }

    public List<Field> fields() {
        return fields;
    }

    /** One that was read from a record is the same kind as the one that was written. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof EventType type && name.equals(type.name) && fields.equals(type.fields);
    }

    @Override
    public int hashCode() {
        return (int) fingerprint;
    }

    boolean isNotable() {
        return notable;
    }

    long fingerprint() {
        return fingerprint;
    }
}
