package io.rdmasim.api;

/**
 * A program on a host. Each start of its process, after a restart too, makes a new instance.
 *
 * <p>A class that a scenario names needs one public constructor that takes an {@link AppContext}, and optionally a
 * public record of {@linkplain AppSetting settings}. To keep runs repeatable it must take time and randomness only from
 * that context, keep nothing in static fields, and never iterate in the order of identity hashes.
 */
public interface App {
    /** Registers callbacks and returns. */
    void start();
}
