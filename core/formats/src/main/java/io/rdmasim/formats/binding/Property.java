package io.rdmasim.formats.binding;

import io.rdmasim.sim.keys.Key;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Locale;

/**
 * One key of a record.
 *
 * @param fallback the default as it would be written; empty if there is none
 * @param absent what it means that the key is left out, if that is allowed and there is no fallback
 * @param assumed stands in for a required key that is missing or wrong, so that the rest can be checked
 */
public record Property(String key, ValueType type, String fallback, String absent, String assumed, String doc)
        implements Shape.Member {

    static Property of(String javaName, Type type, Key key) {
        return new Property(
                key.name().isEmpty() ? keyOf(javaName) : key.name(),
                ValueTypes.of(type, key),
                key.fallback(),
                key.absent(),
                key.assumed(),
                key.doc());
    }

    /** Converts a Java name to a key: {@code maxDelay} and {@code MAX_DELAY} both give {@code max_delay}. */
    public static String keyOf(String javaName) {
        return Shape.WORD_BREAK.matcher(javaName).replaceAll("_").toLowerCase(Locale.ROOT);
    }

    boolean isRequired() {
        return fallback.isEmpty() && absent.isEmpty() && !type.mayBeEmpty();
    }

    @Override
    public List<Property> properties() {
        return List.of(this);
    }
}
