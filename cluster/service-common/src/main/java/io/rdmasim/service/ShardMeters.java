package io.rdmasim.service;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.rdmasim.api.WcStatus;
import io.rdmasim.kafka.ServiceCounters;
import io.rdmasim.kafka.ShardKeeper;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.DropReason;
import jakarta.inject.Singleton;
import java.util.List;

/** A service's metrics. Every label's values come from an enum, so no scenario can add a series. */
@Startup
@Singleton
public class ShardMeters {
    private static final double NANOSECONDS = 1e9;

    private final MeterRegistry meters;
    private final ServiceCounters counters;

    ShardMeters(ShardService service, MeterRegistry meters) {
        this.meters = meters;
        ShardKeeper keeper = service.keeper();
        counters = keeper.counters();
        Gauge.builder("rdmasim.shards", keeper, held -> held.holdings().size())
                .description("Shards that this service is running")
                .register(meters);
        Gauge.builder("rdmasim.sa.queue", keeper, ShardKeeper::administratorQueue)
                .description("Requests that wait at subnet administrators")
                .register(meters);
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
        count("sa.queries", "Requests to subnet administrators", Counter.SA_QUERIES.metric(), 1);
        for (DropReason reason : DropReason.values()) {
            count("packets.dropped", "Packets dropped", reason.metric(), 1, "reason", reason.toString());
        }
        for (WcStatus status : WcStatus.values()) {
            count("completions", "Work completions", "wc." + status, 1, "status", status.name());
        }
        for (String type : List.of("req", "mra", "rej", "rep", "rtu", "dreq", "drep", "sidr_req", "sidr_rep")) {
            count("cm.messages", "Messages that connection managers sent", "cm." + type, 1, "type", type);
        }
        for (String change : List.of("established", "lost", "failed")) {
            count(
                    "connections",
                    "What became of connections and attempts",
                    "connections." + change,
                    1,
                    "change",
                    change);
        }
    }

    private void count(String name, String description, String source, double unit, String... label) {
        FunctionCounter.builder("rdmasim." + name, counters, all -> all.get(source) / unit)
                .description(description)
                .tags(label)
                .register(meters);
    }
}
