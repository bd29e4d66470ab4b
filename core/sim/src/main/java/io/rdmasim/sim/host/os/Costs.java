package io.rdmasim.sim.host.os;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import java.util.NavigableMap;

/** A host's costs. {@code times} has an entry for every cost. */
public record Costs(
        @Inline NavigableMap<Cost, Long> times,

        @Key(
                fallback = "0.2",
                min = 0,
                max = 1,
                doc = "Each time that a cost is paid, it is scaled by a random factor that differs from 1 by at"
                        + " most this.")
        double jitter) {
    long of(Cost cost) {
        return requireNonNull(times.get(cost));
    }
}
