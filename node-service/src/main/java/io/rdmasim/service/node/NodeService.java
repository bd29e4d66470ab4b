package io.rdmasim.service.node;

import io.quarkus.runtime.Startup;
import io.rdmasim.kafka.Role;
import io.rdmasim.service.HostMeters;
import io.rdmasim.service.ShardMeters;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** The service that runs hosts. A host with a subnet manager belongs to the sm-service. */
@Startup
@Singleton
public class NodeService {
    NodeService(ShardMeters meters) {
        HostMeters.addTo(meters);
    }

    @Produces
    static Role role() {
        return Role.NODE;
    }
}
