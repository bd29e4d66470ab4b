package io.rdmasim.sim.rig;

import io.rdmasim.sim.keys.Selector;
import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Values for components of the scenario's records, however deeply these are nested. A later value replaces an earlier
 * one. As a part of a scenario, they are the keys of {@code fabric}.
 */
public final class Keys implements Part {
    public static final Keys DEFAULTS = new Keys(List.of());

    /** A record's accessor, as in {@code ClientSpec::heartbeat}. It is serializable so that its name can be read. */
    @FunctionalInterface
    public interface Accessor<R extends Record> extends Serializable {
        Object read(R record);
    }

    /** {@code record} is the name of the component's class, or empty if any record with such a component is meant. */
    record Value(String record, String component, Object value) {
        boolean isFor(RecordComponent candidate) {
            return component.equals(candidate.getName())
                    && (record.isEmpty()
                            || record.equals(candidate.getDeclaringRecord().getName()));
        }

        boolean isFor(Enum<?> constant) {
            return component.equals(constant.name())
                    && record.equals(constant.getDeclaringClass().getName());
        }
    }

    private final List<Value> values;

    private Keys(List<Value> values) {
        this.values = values;
    }

    /** The value need not be wrapped in the component's optional, and any whole number will do for an int or a long. */
    public <R extends Record> Keys and(Accessor<R> key, Object value) {
        SerializedLambda accessor = describe(key);
        return and(new Value(accessor.getImplClass().replace('/', '.'), accessor.getImplMethodName(), value));
    }

    /** For a key that is a constant, such as a cost or a quirk. */
    public Keys and(Enum<?> key, Object value) {
        return and(new Value(key.getDeclaringClass().getName(), key.name(), value));
    }

    public Keys and(Keys more) {
        return new Keys(Stream.concat(values.stream(), more.values.stream()).toList());
    }

    @Override
    public void addTo(ScenarioBuilder scenario) {
        scenario.fabric(this);
    }

    /** For a component that several records have, such as {@code hosts} and {@code to}. */
    Keys selecting(String component, String... names) {
        return and(new Value("", component, new Selector(List.of(names))));
    }

    List<Value> values() {
        return values;
    }

    private Keys and(Value value) {
        return and(new Keys(List.of(value)));
    }

    private static SerializedLambda describe(Serializable reference) {
        try {
            Method replacement = reference.getClass().getDeclaredMethod("writeReplace");
            replacement.setAccessible(true);
            return (SerializedLambda) replacement.invoke(reference);
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException("a key must be a reference to a record's accessor", e);
        }
    }

    @Override
    public String toString() {
        return values.stream()
                .map(value -> value.component + ": " + value.value)
                .collect(Collectors.joining(", ", "{", "}"));
    }
}
