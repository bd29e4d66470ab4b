package io.rdmasim.http;

import io.quarkus.runtime.Startup;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.BusSettings;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** The broker that a server was told to use. */
@Startup
@Singleton
public class BrokerConfig {
    private final String address;
    private BusSettings settings = BusSettings.DEFAULT;

    BrokerConfig(
            @ConfigProperty(name = "rdmasim.kafka") String address,
            @ConfigProperty(name = "rdmasim.kafka-config") Optional<String> file) {
        this.address = address;
        try {
            Bus.checkAddress(address);
            settings = BusSettings.read(file.orElse(""));
            settings.warnings().forEach(warning -> System.err.println("warning: " + warning));
        } catch (BadInputException e) {
            AccessFilter.refuseToStart(e.getMessage());
        }
    }

    public Bus connect() {
        return new Bus(address, settings);
    }
}
