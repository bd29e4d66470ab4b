package io.rdmasim.sim.host.os;

import java.util.Collections;
import java.util.NavigableMap;

/** A host's costs. Each time one is paid it is scaled by a draw from [1 - jitter, 1 + jitter). */
public record Costs(NavigableMap<Cost, Long> overrides, double jitter) {
    public static Costs standard() {
        return new Costs(Collections.emptyNavigableMap(), 0.2);
    }

    long of(Cost cost) {
        return overrides.getOrDefault(cost, cost.standard());
    }
}
