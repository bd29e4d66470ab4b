package io.rdmasim.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Describes a component of an app's settings record. The component {@code maxDelay} is the scenario's key {@code
 * max_delay}. It may be an {@code int}, {@code long}, {@code double}, {@code boolean}, {@code String} or enum, or a
 * {@code List<String>}, which takes a selector and holds the names of its hosts. Without this annotation a key is
 * required and has no unit.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface AppSetting {
    /** What an absent key stands for, written as in a scenario. Empty if the key is required. */
    String fallback() default "";

    /** How a {@code long} is written. */
    Unit unit() default Unit.NONE;

    /** The ways to write a number. */
    enum Unit {
        NONE,
        /** As in {@code 250ms}; the value is in {@linkplain Time picoseconds}. */
        TIME,
        /** As in {@code 64KiB}. */
        BYTES
    }
}
