package io.rdmasim.sim.apps;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.CmId;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.SocketOptions;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Transport settings that an app may give. An empty one keeps what the connection manager derives.
 *
 * @param manual null if rdma_cm connects the queue pairs
 */
public record QpOptions(
        OptionalInt timeout,
        int retryCount,
        int rnrRetry,
        OptionalInt minRnrTimer,
        int trafficClass,
        @Nullable Manual manual) {
    /**
     * What only a queue pair that is brought up by hand can choose.
     *
     * @param mtu empty for the port's
     * @param serverMtu for the passive side
     * @param gidIndex empty for the usual one on RoCE, and for no GRH on InfiniBand
     * @param outOfBand gives a process the means to swap addresses
     */
    public record Manual(
            OptionalInt mtu,
            OptionalInt serverMtu,
            int pkeyIndex,
            OptionalInt gidIndex,
            Function<AppContext, OutOfBand> outOfBand) {}

    void applyTo(CmId id) {
        timeout.ifPresent(id::setAckTimeout);
        minRnrTimer.ifPresent(id::setMinRnrTimer);
        id.setTypeOfService(trafficClass);
    }

    public SocketOptions forSockets() {
        SocketOptions options = SocketOptions.DEFAULT.withRetryCount(retryCount).withTypeOfService(trafficClass);
        return timeout.isPresent() ? options.withAckTimeout(timeout.getAsInt()) : options;
    }

    ConnParam connParam() {
        return new ConnParam().retryCount(retryCount).rnrRetryCount(rnrRetry);
    }
}
