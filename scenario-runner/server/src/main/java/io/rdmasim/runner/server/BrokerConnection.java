package io.rdmasim.runner.server;

import io.rdmasim.http.BrokerConfig;
import io.rdmasim.kafka.Bus;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** The REST API's connection to the broker. */
@Singleton
public class BrokerConnection {
    @Produces
    @Singleton
    Bus attach(BrokerConfig broker) {
        return broker.connect();
    }

    void detach(@Disposes Bus bus) {
        bus.close();
    }
}
