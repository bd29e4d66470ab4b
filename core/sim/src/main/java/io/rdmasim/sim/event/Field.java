package io.rdmasim.sim.event;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One field of a kind of event. It serves code that treats all kinds alike: the digest, the codec and printing. */
public final class Field {
    private final String name;
    private final Class<?> javaType;
    private final Unit unit;
    private final boolean listed;
    private final List<Object> constants;
    private final List<String> labels;

    /** From an event to a {@code long} if the component is primitive, so that nothing is boxed, and else to an object. */
    private final MethodHandle reader;

    /** {@code accessor} leads from an event to the component, which may be in a nested record. */
    Field(RecordComponent component, MethodHandle accessor) {
        name = nameOf(component);
        javaType = component.getType();
        As as = component.getAnnotation(As.class);
        unit = as != null ? as.value() : javaType.isPrimitive() ? Unit.NUMBER : Unit.LABEL;
        listed = !component.isAnnotationPresent(Unlisted.class);
        constants = javaType.isEnum() ? List.of((Object[]) javaType.getEnumConstants()) : List.of();
        labels = constants.stream().map(Object::toString).toList();
        reader = MethodHandles.explicitCastArguments(
                accessor, MethodType.methodType(javaType.isPrimitive() ? long.class : Object.class, Event.class));
    }

    static String nameOf(RecordComponent component) {
        Named named = component.getAnnotation(Named.class);
        return named != null
                ? named.value()
                : component.getName().replaceAll("(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
    }

    /** As it is stored. */
    public String name() {
        return name;
    }

    /** As it is printed. Times are printed in nanoseconds, and their names say so. */
    public String printedName() {
        return unit == Unit.TIME ? name + "_ns" : name;
    }

    public Unit unit() {
        return unit;
    }

    /** Whether it is printed. */
    public boolean isListed() {
        return listed;
    }

    /** The constants of an enum as text, by their {@link #number}; empty for any other field. */
    public List<String> labels() {
        return labels;
    }

    /** Whether its value is a string, which has no {@link #number}. */
    public boolean isString() {
        return javaType == String.class;
    }

    /** Its value in an event, or for an enum the index into {@link #labels}. */
    @SuppressWarnings("EnumOrdinal") // Stored beside the labels, so the order may change.
    public long number(Event event) {
        if (!javaType.isPrimitive()) {
            return ((Enum<?>) object(event)).ordinal();
        }
        try {
            long value = (long) reader.invokeExact(event);
            return unit == Unit.UNSIGNED ? Integer.toUnsignedLong((int) value) : value;
        } catch (Throwable e) {
            throw rethrown(e);
        }
    }

    /** The value of a string or an enum in an event. */
    public String text(Event event) {
        return isString() ? (String) object(event) : labels.get((int) number(event));
    }

    /** The reverse of {@link #number}: the component's value, or null if it cannot hold that number. */
    public @Nullable Object fromNumber(long number) {
        if (javaType == long.class) {
            return number;
        }
        if (javaType == int.class) {
            boolean fits = number == (unit == Unit.UNSIGNED ? Integer.toUnsignedLong((int) number) : (int) number);
            return fits ? (int) number : null;
        }
        List<?> values = javaType == boolean.class ? List.of(false, true) : constants;
        return number >= 0 && number < values.size() ? values.get((int) number) : null;
    }

    /** The reverse of {@link #text}: the component's value, or null if it has none with that text. */
    public @Nullable Object fromText(String text) {
        if (isString()) {
            return text;
        }
        return labels.contains(text) ? constants.get(labels.indexOf(text)) : null;
    }

    private Object object(Event event) {
        try {
            return (Object) reader.invokeExact(event);
        } catch (Throwable e) {
            throw rethrown(e);
        }
    }

    /** An accessor throws nothing of its own, but the JVM may be out of memory, or be stopping the thread. */
    private static RuntimeException rethrown(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return new IllegalArgumentException("the event is of another kind than the field", thrown);
    }
}
