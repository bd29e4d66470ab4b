package io.rdmasim.kafka;

import io.rdmasim.api.Time;
import io.rdmasim.proto.Load;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.scenario.Simulation;
import io.rdmasim.sim.subnet.SubnetView;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/** Reports one shard's recent activity to the service's counters and the run's observers. It never affects results. */
final class ShardGauge {
    private static final Duration INTERVAL = Duration.ofMillis(500);

    private final int shard;
    private final Simulation simulation;
    private final ServiceCounters counters;
    private final LongAdder rounds;
    private final Map<String, Long> counted = new HashMap<>();
    private Deadline next = new Deadline(Duration.ZERO);
    private volatile long administratorQueue;

    ShardGauge(int shard, Simulation simulation, ServiceCounters counters) {
        this.shard = shard;
        this.simulation = simulation;
        this.counters = counters;
        rounds = counters.adder(ServiceCounters.ROUNDS);
    }

    /** Updates the counters and returns a load report, once per interval and after the last round. */
    Optional<Load> roundEnded(long time, boolean last) {
        rounds.increment();
        if (!last && !next.hasPassed()) {
            return Optional.empty();
        }
        next = new Deadline(INTERVAL);
        Map<String, Long> totals =
                new HashMap<>(simulation.observer().counters().sums());
        totals.put(ServiceCounters.SIMULATED_NS, time / Time.NANOSECOND);
        totals.forEach((name, total) -> counters.adder(name).add(total - counted.getOrDefault(name, 0L)));
        counted.putAll(totals);
        administratorQueue = simulation.managers().values().stream()
                .flatMap(manager -> manager.view().stream())
                .mapToLong(SubnetView::queueLength)
                .sum();
        return Optional.of(Load.newBuilder()
                .setShard(shard)
                .setSimulated(time)
                .addAllSentBytes(simulation.nodes().values().stream()
                        .map(Node::sentBytes)
                        .toList())
                .build());
    }

    long administratorQueue() {
        return administratorQueue;
    }
}
