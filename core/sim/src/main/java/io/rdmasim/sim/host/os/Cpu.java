package io.rdmasim.sim.host.os;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.engine.Entity;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/** Draws how long a host's software takes, from one random stream for each kind of step. */
public final class Cpu {
    private final Map<Cost, LongSupplier> draws = new EnumMap<>(Cost.class);

    public Cpu(Entity host, Costs costs) {
        for (Cost cost : Cost.values()) {
            RandomGenerator random = host.random("cost-" + cost);
            long mean = costs.of(cost);
            draws.put(
                    cost,
                    mean == 0 ? () -> 0 : () -> (long) (mean * (1 + costs.jitter() * (2 * random.nextDouble() - 1))));
        }
    }

    public long time(Cost cost) {
        return times(cost).getAsLong();
    }

    public LongSupplier times(Cost cost) {
        return requireNonNull(draws.get(cost));
    }
}
