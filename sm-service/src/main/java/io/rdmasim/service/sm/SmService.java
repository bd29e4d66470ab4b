package io.rdmasim.service.sm;

import io.rdmasim.kafka.Role;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** Makes this application the service that runs the subnet manager, with its host. */
@Singleton
public class SmService {
    @Produces
    Role role() {
        return Role.SM;
    }
}
