package io.rdmasim.kafka;

import io.rdmasim.runtime.InfrastructureException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Tells the failures of Kafka's clients apart by their causes. A transient one, as during a broker's restart, may be retried. */
final class BrokerFailures {
    private BrokerFailures() {}

    static InfrastructureException transientFailure(String message) {
        InfrastructureException failure = new InfrastructureException(message);
        failure.initCause(new TimeoutException());
        return failure;
    }

    static boolean isTransient(Throwable failure) {
        return isCausedBy(failure, RetriableException.class);
    }

    static boolean isCausedBy(@Nullable Throwable failure, Class<? extends Throwable> type) {
        return failure != null && (type.isInstance(failure) || isCausedBy(failure.getCause(), type));
    }
}
