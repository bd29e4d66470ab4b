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
                doc = "How much the costs vary. With `0.2`, each use of a cost is scaled by a random factor"
                        + " between 0.8 and 1.2.")
        double jitter) {
    long of(Cost cost) {
        return requireNonNull(times.get(cost));
    }
}
