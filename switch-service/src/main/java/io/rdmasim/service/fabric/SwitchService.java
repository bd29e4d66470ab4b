package io.rdmasim.service.fabric;

import io.quarkus.runtime.Startup;
import io.rdmasim.kafka.Role;
import io.rdmasim.service.ShardMeters;
import io.rdmasim.service.SubnetMeters;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** The service that runs switches, and any subnet manager that is embedded in one. */
@Startup
@Singleton
public class SwitchService {
    SwitchService(ShardMeters meters) {
        SubnetMeters.addTo(meters);
    }

    @Produces
    static Role role() {
        return Role.SWITCH;
    }
}
