package io.rdmasim.service.sm;

import io.quarkus.runtime.Startup;
import io.rdmasim.kafka.Role;
import io.rdmasim.service.HostMeters;
import io.rdmasim.service.ShardMeters;
import io.rdmasim.service.SubnetMeters;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** The service that runs the hosts with subnet managers, and the apps on those hosts. */
@Startup
@Singleton
public class SmService {
    SmService(ShardMeters meters) {
        SubnetMeters.addTo(meters);
        HostMeters.addTo(meters);
    }

    @Produces
    static Role role() {
        return Role.SM;
    }
}
