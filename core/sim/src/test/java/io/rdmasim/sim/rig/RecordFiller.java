package io.rdmasim.sim.rig;

import io.rdmasim.api.Time;
import io.rdmasim.sim.keys.FamilyMember;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.keys.WordOr;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.wire.LinkRate;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes one of the scenario's records from a test's values. Every other component gets the default of its {@link Key}. */
final class RecordFiller {
    private final List<Keys.Value> values;
    private final List<Keys.Value> unused;

    private RecordFiller(Keys keys) {
        values = keys.values();
        unused = new ArrayList<>(values);
    }

    /** {@code member} is the kind of app or fault, for a record that has one. Throws if a value fits no component. */
    static <R extends Record> R fill(Class<R> type, Class<? extends FamilyMember> member, Keys keys) {
        RecordFiller filler = new RecordFiller(keys);
        R filled = type.cast(filler.record(type, member));
        if (!filler.unused.isEmpty()) {
            throw new IllegalArgumentException(
                    (member == null ? type : member).getSimpleName() + " has no " + filler.unused);
        }
        return filled;
    }

    static <R extends Record> R fill(Class<R> type, Keys keys) {
        return fill(type, null, keys);
    }

    private Object record(Class<?> type, Class<?> member) {
        RecordComponent[] components = type.getRecordComponents();
        Object[] arguments = Stream.of(components)
                .map(component -> FamilyMember.class.isAssignableFrom(component.getType())
                        ? record(member, null)
                        : component(component))
                .toArray();
        try {
            return type.getConstructor(
                            Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new))
                    .newInstance(arguments);
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            throw new IllegalArgumentException(type.getSimpleName() + " cannot hold " + Arrays.toString(arguments), e);
        }
    }

    private Object component(RecordComponent component) {
        Class<?> plain = component.getType();
        Type type = component.getGenericType();
        Optional<Object> given = take(value -> value.isFor(component));
        if (given.isPresent()) {
            return wrapped(given.get(), type);
        }
        if (component.isAnnotationPresent(Inline.class)) {
            return plain.isRecord() ? record(plain, null) : byConstant((ParameterizedType) type);
        }
        Key key = Objects.requireNonNullElse(component.getAnnotation(Key.class), plain.getAnnotation(Key.class));
        if (!key.fallback().isEmpty()) {
            return fallback(key, type);
        }
        Class<?> held = plain == Optional.class ? raw(argument(type, 0)) : plain;
        boolean optional = !key.absent().isEmpty();
        if (held.isRecord() && held != Selector.class && (!optional || hasValueFor(held))) {
            return wrapped(record(held, null), type);
        }
        if (!optional && plain != List.class) {
            throw new IllegalArgumentException(component.getName() + " needs a value");
        }
        return Map.of(
                        Optional.class,
                        Optional.empty(),
                        OptionalInt.class,
                        OptionalInt.empty(),
                        OptionalLong.class,
                        OptionalLong.empty(),
                        List.class,
                        List.of())
                .get(plain);
    }

    /** A map with one key for each constant of an enum. */
    private Map<Object, Object> byConstant(ParameterizedType map) {
        Map<Object, Object> filled = new TreeMap<>();
        Class<?> constants = raw(argument(map, 0));
        Map<String, Key> keys = new HashMap<>();
        Stream.of(constants.getFields()).forEach(field -> keys.put(field.getName(), field.getAnnotation(Key.class)));
        for (Enum<?> constant : (Enum<?>[]) constants.getEnumConstants()) {
            Key key = keys.get(constant.name());
            take(value -> value.isFor(constant))
                    .map(given -> wrapped(given, argument(map, 1)))
                    .or(() ->
                            key.fallback().isEmpty() ? Optional.empty() : Optional.of(fallback(key, argument(map, 1))))
                    .ifPresent(value -> filled.put(constant, value));
        }
        return filled;
    }

    private boolean hasValueFor(Class<?> record) {
        return Stream.of(record.getRecordComponents())
                .anyMatch(component -> values.stream().anyMatch(value -> value.isFor(component)));
    }

    private Optional<Object> take(Predicate<Keys.Value> fits) {
        unused.removeIf(fits);
        return values.stream().filter(fits).map(Keys.Value::value).reduce((earlier, later) -> later);
    }

    private static Object fallback(Key key, Type type) {
        String text = key.fallback();
        Class<?> plain = raw(type);
        if (plain == WordOr.class) {
            return wrapped(
                    constant(raw(argument(type, 0)), text).orElseGet(() -> fallback(key, argument(type, 1))), type);
        }
        if (plain.isEnum()) {
            return constant(plain, text).orElseThrow();
        }
        if (plain == boolean.class || plain == Boolean.class) {
            return Boolean.valueOf(text);
        }
        if (plain == LinkRate.class) {
            return Units.rate(text);
        }
        if (plain == String.class) {
            return text;
        }
        return wrapped(
                switch (key.unit()) {
                    case TIME, MICROSECONDS -> Units.time(text);
                    case TIME_OR_OFF -> text.matches("off|none") ? Time.NEVER : Units.time(text);
                    case BYTES, MTU -> Units.bytes(text);
                    default -> Units.number(text);
                },
                type);
    }

    private static Optional<Object> constant(Class<?> type, String text) {
        return Stream.<Object>of(type.getEnumConstants())
                .filter(each -> each.toString().equalsIgnoreCase(text))
                .findFirst();
    }

    /** The value in the form that the component's type gives it. */
    private static Object wrapped(Object value, Type type) {
        Class<?> plain = raw(type);
        if (plain == Optional.class) {
            return Optional.of(wrapped(value, argument(type, 0)));
        }
        if (plain == WordOr.class) {
            if (value instanceof Enum<?> word) {
                return word(word);
            }
            return notAWord(wrapped(value, argument(type, 1)));
        }
        if (plain == OptionalInt.class) {
            return OptionalInt.of((int) wrapped(value, int.class));
        }
        if (plain == OptionalLong.class) {
            return OptionalLong.of((long) wrapped(value, long.class));
        }
        if (plain == int.class || plain == Integer.class) {
            return new BigDecimal(value.toString()).intValueExact();
        }
        if (plain == long.class || plain == Long.class) {
            return new BigDecimal(value.toString()).longValueExact();
        }
        return plain == double.class || plain == Double.class ? ((Number) value).doubleValue() : value;
    }

    private static <W extends Enum<W>> WordOr<W, Object> word(Enum<W> word) {
        return new WordOr<>(Optional.of(word.getDeclaringClass().cast(word)), Optional.empty());
    }

    private static <W extends Enum<W>> WordOr<W, Object> notAWord(Object value) {
        return new WordOr<W, Object>(Optional.empty(), Optional.of(value));
    }

    private static Type argument(Type generic, int index) {
        return ((ParameterizedType) generic).getActualTypeArguments()[index];
    }

    private static Class<?> raw(Type type) {
        return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
    }
}
