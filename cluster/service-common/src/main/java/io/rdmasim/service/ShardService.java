package io.rdmasim.service;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.rdmasim.bus.Role;
import io.rdmasim.bus.ShardKeeper;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Keeps the service attached to the broker for as long as it runs. */
@Singleton
public class ShardService {
    private final ShardKeeper keeper;

    ShardService(
            Role role,
            @ConfigProperty(name = "rdmasim.kafka") String broker,
            @ConfigProperty(name = "rdmasim.instance") String instance,
            @ConfigProperty(name = "rdmasim.classpath") Optional<String> classpath,
            MeterRegistry meters) {
        keeper = new ShardKeeper(
                broker,
                role,
                role + "@" + instance + "/" + ProcessHandle.current().pid(),
                classpath.orElse(""));
        FunctionCounter.builder("rdmasim.records.produced", keeper, ShardKeeper::recordsProduced)
                .description("Kafka records that this service has written")
                .register(meters);
        Gauge.builder("rdmasim.shards", keeper, held -> held.holdings().size())
                .description("Shards that this service is running")
                .register(meters);
    }

    ShardKeeper keeper() {
        return keeper;
    }

    void start(@Observes StartupEvent event) {
        keeper.start();
    }

    void stop(@Observes ShutdownEvent event) {
        keeper.close();
    }
}
