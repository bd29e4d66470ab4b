package io.rdmasim.runner.cli;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.BusSettings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a broker. */
final class BrokerOptions {
    @Option(names = "--kafka", paramLabel = "HOST:PORT", description = "The Kafka broker.")
    private @Nullable String kafka;

    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            description = "Client properties, topic prefix and replication (default $" + BusSettings.VARIABLE + ").")
    private @Nullable String config;

    boolean isGiven() {
        Arguments.refuseIf(kafka == null && config != null, "--kafka-config", "needs --kafka HOST:PORT");
        return kafka != null;
    }

    Bus connect() {
        if (kafka == null) {
            throw new BadInputException("--kafka", "name the broker, as in --kafka 127.0.0.1:9092");
        }
        BusSettings settings =
                BusSettings.read(config != null ? config : System.getenv().getOrDefault(BusSettings.VARIABLE, ""));
        settings.warnings().forEach(Rdmasim::warn);
        return new Bus(kafka, settings);
    }

    /** Copies the options into system properties, from which the server reads its settings. */
    void export() {
        Optional.ofNullable(kafka).ifPresent(address -> System.setProperty("rdmasim.kafka", address));
        Optional.ofNullable(config).ifPresent(file -> System.setProperty("rdmasim.kafka-config", file));
    }
}
