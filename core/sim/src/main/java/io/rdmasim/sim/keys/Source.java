package io.rdmasim.sim.keys;

/**
 * Where a record was written, for the checks that involve several keys or the fabric. A key is given relative to the
 * record, with dots, as in {@code qp.timeout}. The empty key stands for the whole record.
 */
public interface Source {
    /** Whether the key is written, as opposed to left at its default. */
    boolean gives(String key);

    /** An exception to throw, which names the key's file and line. */
    RuntimeException error(String key, String cause);

    /** For a value that is valid, but will hardly do what was meant. */
    void warn(String key, String cause);

    /** Warns of a timeout that is shorter than the fabric's round trip. 0 stands for no timeout. */
    void checkTimeout(String key, long timeout);

    default void refuseBoth(String key, String other) {
        if (gives(key) && gives(other)) {
            throw error(other, "give either '" + key + "' or '" + other + "'");
        }
    }

    /** Checks a number whose upper limit is not fixed. {@code limit} says where {@code max} comes from. */
    default long within(String key, long value, long min, long max, String limit) {
        if (value < min || value > max) {
            throw error(key, "'%s' is not a whole number from %s to %s, %s".formatted(value, min, max, limit));
        }
        return value;
    }
}
