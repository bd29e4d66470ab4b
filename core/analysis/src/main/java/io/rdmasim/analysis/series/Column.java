package io.rdmasim.analysis.series;

import java.util.function.IntToLongFunction;

/**
 * One series.
 *
 * @param values gives the value of a row of the {@link Grid}
 */
record Column(String name, Unit unit, IntToLongFunction values) {
    /** What a column's values are. */
    enum Unit {
        /** How often something happened in the row. */
        COUNT,
        /** A count, which is shown divided by the row's width in seconds. */
        RATE,
        /** How many of something there were. It stays the same while nothing happens. */
        LEVEL,
        /** A time in picoseconds, which is shown in seconds. */
        TIME
    }
}
