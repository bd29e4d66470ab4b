package io.rdmasim.service;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.rdmasim.kafka.ServiceCounters;
import io.rdmasim.kafka.ShardKeeper;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.DropReason;
import jakarta.inject.Singleton;
import java.util.function.ToDoubleFunction;

/**
 * The metrics that every service has. Each service adds those of what it runs. Every label's values come from a fixed
 * list, so no scenario can add a series.
 */
@Singleton
public class ShardMeters {
    private static final double NANOSECONDS = 1e9;

    private final MeterRegistry meters;
    private final ShardKeeper keeper;

    ShardMeters(ShardService service, MeterRegistry meters) {
        this.meters = meters;
        keeper = service.keeper();
        gauge(
                "shards",
                "Shards that this service is running",
                held -> held.holdings().size());
        count("records.produced", "Kafka records written", ServiceCounters.RECORDS, 1);
        count("rounds", "Turns that shards have taken", ServiceCounters.ROUNDS, 1);
        count(
                "simulated.seconds",
                "Simulated time that shards have covered",
                ServiceCounters.SIMULATED_NS,
                NANOSECONDS);
        count(
                "kafka.wait.seconds",
                "Time that shards have waited for their input",
                ServiceCounters.WAITED_NS,
                NANOSECONDS);
        count("packets.sent", "Packets sent, end to end", Counter.PACKETS_SENT.metric(), 1);
        count("packets.delivered", "Packets delivered", Counter.PACKETS_DELIVERED.metric(), 1);

        for (DropReason reason : DropReason.values()) {
            count("packets.dropped", "Packets dropped", reason.metric(), 1, "reason", reason.toString());
        }
    }

    void gauge(String name, String description, ToDoubleFunction<ShardKeeper> value) {
        Gauge.builder("rdmasim." + name, keeper, value).description(description).register(meters);
    }

    /** Shows the service's counter {@code source}, divided by {@code unit}. {@code label} is empty, or a name and a value. */
    void count(String name, String description, String source, double unit, String... label) {
        FunctionCounter.builder("rdmasim." + name, keeper.counters(), all -> all.get(source) / unit)
                .description(description)
                .tags(label)
                .register(meters);
    }
}
