package io.rdmasim.service;

import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** A service is ready once it has joined its role's group. */
@Readiness
@Singleton
public class MembershipCheck implements HealthCheck {
    private final ShardService service;

    MembershipCheck(ShardService service) {
        this.service = service;
    }

    @Override
    public HealthCheckResponse call() {
        return HealthCheckResponse.named("kafka")
                .status(service.keeper().isMember())
                .build();
    }
}
