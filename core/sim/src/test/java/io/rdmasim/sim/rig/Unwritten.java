package io.rdmasim.sim.rig;

import io.rdmasim.sim.keys.Source;

/** The source of a record that was made in Java. It throws on an error, and drops the advice that a file would get. */
interface Unwritten extends Source {
    @Override
    default boolean gives(String key) {
        return false;
    }

    @Override
    default RuntimeException error(String key, String cause) {
        return new IllegalArgumentException(key + ": " + cause);
    }

    @Override
    default void warn(String key, String cause) {}

    @Override
    default void checkTimeout(String key, long timeout) {}
}
