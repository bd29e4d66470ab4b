package io.rdmasim.service.node;

import io.rdmasim.kafka.Role;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** Makes this application the service that runs shards of hosts. */
@Singleton
public class NodeService {
    @Produces
    Role role() {
        return Role.NODE;
    }
}
