package io.rdmasim.service.fabric;

import io.rdmasim.kafka.Role;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/** Makes this application the service that runs shards of switches. */
@Singleton
public class SwitchService {
    @Produces
    Role role() {
        return Role.SWITCH;
    }
}
