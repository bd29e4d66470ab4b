package io.rdmasim.runner.server;

import io.rdmasim.kafka.Bus;
import jakarta.inject.Singleton;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** The runner is ready while the broker answers. */
@Readiness
@Singleton
public class BrokerCheck implements HealthCheck {
    private final Bus bus;

    BrokerCheck(Bus bus) {
        this.bus = bus;
    }

    @Override
    public HealthCheckResponse call() {
        boolean answers = bus.admin()
                .describeCluster(new DescribeClusterOptions().timeoutMs(2000))
                .clusterId()
                .toCompletionStage()
                .toCompletableFuture()
                .handle((id, failure) -> failure == null)
                .join();
        return HealthCheckResponse.named("kafka").status(answers).build();
    }
}
