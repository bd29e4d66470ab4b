package io.rdmasim.formats.binding;

import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Selector;
import io.rdmasim.sim.keys.ShellWords;
import io.rdmasim.sim.keys.Values;
import io.rdmasim.sim.keys.WordOr;
import io.rdmasim.sim.wire.LinkRate;
import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;

/** Chooses how a value is read, from the Java type of its component and from its {@link Key}. */
public final class ValueTypes {
    private static final List<Integer> MTUS = List.of(256, 512, 1024, 2048, 4096);

    private ValueTypes() {}

    static ValueType of(Type type, Key key) {
        if (type instanceof ParameterizedType generic) {
            return ofGeneric(generic, key);
        }
        Class<?> plain = (Class<?>) type;
        if (plain == OptionalInt.class) {
            return new ValueType.Maybe(of(int.class, key), OptionalInt.empty());
        }
        if (plain == OptionalLong.class) {
            return new ValueType.Maybe(of(long.class, key), OptionalLong.empty());
        }
        if (plain == Selector.class) {
            return new ValueType.Selection(key.unit());
        }
        if (plain == ShellWords.class) {
            return ValueType.Plain.WORDS;
        }
        if (plain == Values.class) {
            return new ValueType.Deferred();
        }
        if (plain == LinkRate.class) {
            return ValueType.Plain.RATE;
        }
        if (plain.isRecord()) {
            return new ValueType.Mapping(plain);
        }
        // A list or an optional holds the boxed form of a number or a flag.
        Class<?> unboxed = MethodType.methodType(plain).unwrap().returnType();
        List<Integer> oneOf = key.unit() == Unit.MTU
                ? MTUS
                : Arrays.stream(key.oneOf()).boxed().toList();
        return scalar(unboxed, key.unit(), key.min(), key.max(), oneOf).orElseThrow(() -> unsupported(type));
    }

    /**
     * Returns the type for a number, a flag, a text or an enum without a range. The result is empty for any other Java
     * type.
     */
    public static Optional<ValueType> scalar(Class<?> type, Unit unit) {
        return scalar(type, unit, Long.MIN_VALUE, Long.MAX_VALUE, List.of());
    }

    private static Optional<ValueType> scalar(Class<?> type, Unit unit, long min, long max, List<Integer> oneOf) {
        boolean bytes = unit == Unit.BYTES || unit == Unit.MTU;
        if (type == long.class) {
            return Optional.of(
                    unit == Unit.TIME || unit == Unit.TIME_OR_OFF || unit == Unit.MICROSECONDS
                            ? new ValueType.Span(min > 0, unit)
                            : new ValueType.Whole(min, max, oneOf, bytes, /* wide= */ true));
        }
        if (type == int.class) {
            return Optional.of(new ValueType.Whole(
                    /* min= */ Math.max(min, Integer.MIN_VALUE),
                    /* max= */ Math.min(max, Integer.MAX_VALUE),
                    oneOf,
                    bytes,
                    /* wide= */ false));
        }
        if (type == double.class) {
            return Optional.of(new ValueType.Decimal(min, max));
        }
        if (type == boolean.class) {
            return Optional.of(ValueType.Plain.FLAG);
        }
        if (type == String.class) {
            return Optional.of(
                    switch (unit) {
                        case LABEL -> ValueType.Plain.LABEL;
                        case VERBATIM -> ValueType.Plain.VERBATIM;
                        default -> ValueType.Plain.TEXT;
                    });
        }
        return type.isEnum() ? Optional.of(choice(type)) : Optional.empty();
    }

    private static ValueType ofGeneric(ParameterizedType type, Key key) {
        Type raw = type.getRawType();
        Type[] arguments = type.getActualTypeArguments();
        ValueType last = of(arguments[arguments.length - 1], key);
        if (raw == Optional.class) {
            return new ValueType.Maybe(last, Optional.empty());
        }
        if (raw == List.class) {
            // A single mapping is refused in the place of a list, because it probably lacks its dash.
            return new ValueType.ListOf(last, /* orSingle= */ !(last instanceof ValueType.Mapping));
        }
        if (raw == Set.class) {
            return new ValueType.Choices(choice(arguments[0]));
        }
        if (raw == Map.class) {
            return new ValueType.MapOf(last);
        }
        if (raw == WordOr.class) {
            // Where one word may stand for the whole list, so may one item.
            return new ValueType.WordOrOther(
                    choice(arguments[0]),
                    last instanceof ValueType.ListOf list
                            ? new ValueType.ListOf(list.item(), /* orSingle= */ true)
                            : last);
        }
        throw unsupported(type);
    }

    private static ValueType.Choice choice(Type type) {
        return new ValueType.Choice(List.of(((Class<?>) type).getEnumConstants()));
    }

    private static IllegalStateException unsupported(Type type) {
        return new IllegalStateException("a key cannot be a " + type.getTypeName());
    }
}
