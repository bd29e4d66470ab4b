package io.rdmasim.sim.apps;

import io.rdmasim.api.CmId;
import io.rdmasim.api.ConnParam;
import java.util.OptionalInt;

/** Transport settings that an app may give. An empty one keeps what the connection manager derives. */
public record QpOptions(OptionalInt timeout, int retryCount, int rnrRetry, OptionalInt minRnrTimer) {
    void applyTo(CmId id) {
        timeout.ifPresent(id::setAckTimeout);
        minRnrTimer.ifPresent(id::setMinRnrTimer);
    }

    ConnParam connParam(byte[] privateData) {
        return new ConnParam(retryCount, rnrRetry, privateData);
    }
}
