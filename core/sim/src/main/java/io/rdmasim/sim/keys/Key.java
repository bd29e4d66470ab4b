package io.rdmasim.sim.keys;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a record's component a key of the scenario. The binder, the JSON Schema and the manual's tables all follow from
 * this annotation and the component's type.
 *
 * <p>A component may be an {@code int}, {@code long}, {@code double}, {@code boolean}, {@code String}, enum, link rate,
 * {@link Selector}, {@link ShellWords}, {@link Values}, {@link WordOr} or record, or an optional, list, set or map of these. A key is
 * required unless it has a {@link #fallback} or says what its {@link #absent absence} means; an absent record, list or
 * map is read as an empty one.
 *
 * <p>On an enum, it describes every component of that type. On a constant, it describes a key of an {@link Inline} map.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.RECORD_COMPONENT, ElementType.FIELD, ElementType.TYPE})
public @interface Key {
    /** What the key means, in whole sentences of Markdown. Links are relative to the folder {@code docs}. */
    String doc();

    /** The key's name, if that is not the component's name in snake case. */
    String name() default "";

    /** The default, written as in a scenario. */
    String fallback() default "";

    /** For a default that is no fixed value: a few words for the manual. The component is then empty or null. */
    String absent() default "";

    /** For a required key: the value against which the rest of a file is checked if this key is missing or wrong. */
    String assumed() default "";

    Unit unit() default Unit.NONE;

    /** For a time, any minimum above 0 only rules out 0. */
    long min() default Long.MIN_VALUE;

    long max() default Long.MAX_VALUE;

    /** The only numbers that are allowed, if there are just a few. */
    int[] oneOf() default {};

    /** How a value is written, where its Java type does not tell. */
    enum Unit {
        NONE,
        /** As in {@code 250ms}. The component holds picoseconds. */
        TIME,
        /** A time, or {@code off}, {@code none} or {@code -1}, which all give {@code Time.NEVER}. */
        TIME_OR_OFF,
        /** A time that is in microseconds if it has no unit, as in the settings of an adapter's firmware. */
        MICROSECONDS,
        /** As in {@code 64KiB}. */
        BYTES,
        /** A size that is one of InfiniBand's five MTUs. */
        MTU,
        /** A selector of hosts. */
        HOSTS,
        /** A selector of switches. */
        SWITCHES,
        /** A selector of cables. */
        LINKS,
        /** Text that only people and {@code --set} read, so any value will do. */
        LABEL,
        /** Text that is passed on as it is written, and may be empty. */
        VERBATIM
    }
}
