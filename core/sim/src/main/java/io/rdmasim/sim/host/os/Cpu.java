package io.rdmasim.sim.host.os;

import io.rdmasim.sim.engine.Entity;
import io.rdmasim.sim.engine.RandomStreams;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** Draws how long a host's software takes, from one random stream for each kind of step. */
@SuppressWarnings("EnumOrdinal") // The private array is indexed by ordinal.
public final class Cpu {
    private static final List<String> PURPOSES =
            Stream.of(Cost.values()).map(cost -> "cost-" + cost).toList();

    private final double jitter;

    /** For each cost, its mean and then the state of its stream, so that a draw reads one cache line. */
    private final long[] draws = new long[2 * Cost.values().length];

    public Cpu(Entity host, Costs costs) {
        jitter = costs.jitter();
        for (Cost cost : Cost.values()) {
            draws[2 * cost.ordinal()] = costs.of(cost);
            draws[2 * cost.ordinal() + 1] = host.seedOf(PURPOSES.get(cost.ordinal()));
        }
    }

    public long time(Cost cost) {
        int at = 2 * cost.ordinal();
        long mean = draws[at];
        return mean == 0 ? 0 : (long) (mean * (1 + jitter * (2 * RandomStreams.nextDouble(draws, at + 1) - 1)));
    }

    public LongSupplier times(Cost cost) {
        return draws[2 * cost.ordinal()] == 0 ? () -> 0 : () -> time(cost);
    }
}
