package io.rdmasim.sim.scenario.fault;

import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;

/** Takes a fault's targets a batch at a time. */
public record Rolling(
        @Key(fallback = "1", min = 1, doc = "How many targets are hit together.")
        int batch,

        @Key(
                fallback = "0",
                unit = Unit.TIME,
                doc = "The time from the end of one batch to the start of the next. Without `for` it counts from"
                        + " the start of the batch.")
        long gap) {
    public static final Rolling ALL_AT_ONCE = new Rolling(Integer.MAX_VALUE, 0);
}
