package io.rdmasim.runner.rest;

import io.rdmasim.bus.Bus;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** The REST API's connection to the broker. */
@Singleton
public class Attachment {
    @Produces
    @Singleton
    Bus attach(@ConfigProperty(name = "rdmasim.kafka") String broker) {
        return new Bus(broker);
    }

    void detach(@Disposes Bus bus) {
        bus.close();
    }
}
