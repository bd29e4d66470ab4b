package io.rdmasim.sim.event;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.engine.Digest;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One kind of event, as derived from its record. The components of a nested record count as fields of the event. A record
 * is inspected once, when its kind is first used.
 */
public final class EventType {
    /** Every event begins with its time and its node, which are not fields. */
    private static final int HEAD = 2;

    private static final ClassValue<EventType> TYPES = new ClassValue<>() {
        @Override
        protected EventType computeValue(Class<?> record) {
            return new EventType(record);
        }
    };

    private final Kind kind;
    private final String name;
    private final Recorded recorded;
    private final List<Field> fields;
    private final long fingerprint;
    private final Function<Object[], Object> factory;

    private EventType(Class<?> record) {
        kind = requireNonNull(record.getAnnotation(Kind.class), record.getName());
        name = kind.name();
        recorded = kind.recorded();
        fingerprint = Digest.fold(Digest.EMPTY, name);
        List<String> first = List.of(kind.first());
        fields = components(record)
                .skip(HEAD)
                .flatMap(component -> fieldsOf(component, MethodHandles.identity(record)))
                .sorted(Comparator.comparing((Field field) -> !first.contains(field.name())))
                .toList();
        factory = factoryOf(
                record,
                Stream.concat(Stream.of("time", "node"), fields.stream().map(Field::name))
                        .toList());
    }

    public static EventType of(Class<? extends Event> record) {
        return TYPES.get(record);
    }

    /** Every kind, by name. */
    public static List<EventType> all() {
        return records(Event.class)
                .map(TYPES::get)
                .sorted(Comparator.comparing(EventType::name).thenComparing(EventType::recorded))
                .toList();
    }

    /** The kind that is stored under a name. A line of the kernel's log has one name, whether it is traced or not. */
    public static Optional<EventType> named(String name, boolean traced) {
        return Optional.ofNullable((traced ? Names.TRACED : Names.OTHERS).get(name))
                .map(TYPES::get);
    }

    public String name() {
        return name;
    }

    public Recorded recorded() {
        return recorded;
    }

    /** Whether every run has these events in its timeline. */
    public boolean isNotable() {
        return recorded == Recorded.ALWAYS;
    }

    /** What an event of this kind tells, in a sentence or two. */
    public String meaning() {
        return kind.meaning();
    }

    /** In the order in which they are printed. */
    public List<Field> fields() {
        return fields;
    }

    /** Covers the kind and every field of an event of this kind, and is the same in every process. */
    public long fingerprint(Event event) {
        long folded = fingerprint;
        for (Field field : fields) {
            folded = field.isString()
                    ? Digest.fold(folded, field.text(event))
                    : Digest.fold(folded, field.number(event));
        }
        return folded;
    }

    /** Makes an event from a value for each of {@link #fields}, as {@link Field#fromNumber} and {@link Field#fromText} give them. */
    public Event create(long time, int node, Object[] values) {
        Object[] all = new Object[HEAD + values.length];
        all[0] = time;
        all[1] = node;
        System.arraycopy(values, 0, all, HEAD, values.length);
        return (Event) factory.apply(all);
    }

    private static Stream<Field> fieldsOf(RecordComponent component, MethodHandle toOwner) {
        try {
            MethodHandle accessor = MethodHandles.filterReturnValue(
                    toOwner, MethodHandles.lookup().unreflect(component.getAccessor()));
            return component.getType().isRecord()
                    ? components(component.getType()).flatMap(nested -> fieldsOf(nested, accessor))
                    : Stream.of(new Field(component, accessor));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Makes a record from values that come in the order of {@code names}. */
    private static Function<Object[], Object> factoryOf(Class<?> record, List<String> names) {
        Constructor<?> constructor = record.getConstructors()[0];
        List<Function<Object[], Object>> arguments = components(record)
                .map(component -> argumentOf(component, names))
                .toList();
        return values -> {
            Object[] given = new Object[arguments.size()];
            Arrays.setAll(given, index -> arguments.get(index).apply(values));
            try {
                return constructor.newInstance(given);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        };
    }

    private static Function<Object[], Object> argumentOf(RecordComponent component, List<String> names) {
        if (component.getType().isRecord()) {
            return factoryOf(component.getType(), names);
        }
        int index = names.indexOf(Field.nameOf(component));
        return values -> values[index];
    }

    private static Stream<RecordComponent> components(Class<?> record) {
        return Stream.of(record.getRecordComponents());
    }

    private static Stream<Class<?>> records(Class<?> family) {
        return family.isRecord()
                ? Stream.of(family)
                : Stream.of(family.getPermittedSubclasses())
                        .flatMap(EventType::records)
                        .distinct();
    }

    /** The records by name. This is a holder class, so that only a reader of stored events loads every record. */
    private static final class Names {
        static final Map<String, Class<?>> TRACED = index(true);
        static final Map<String, Class<?>> OTHERS = index(false);

        private static Map<String, Class<?>> index(boolean traced) {
            Map<String, Class<?>> byName = new TreeMap<>();
            records(Event.class).forEach(record -> {
                Kind kind = requireNonNull(record.getAnnotation(Kind.class), record.getName());
                if ((kind.recorded() == Recorded.WHEN_TRACED) == traced) {
                    byName.put(kind.name(), record);
                }
            });
            return byName;
        }
    }
}
