package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.DeviceAttributes;
import java.util.Locale;
import java.util.function.ToIntFunction;

/** The kinds of object that an adapter counts, by the names of {@code rdma resource}. */
enum Resource {
    PD(DeviceAttributes::maxPd),
    MR(DeviceAttributes::maxMr),
    MW(DeviceAttributes::maxMw),
    AH(DeviceAttributes::maxAh),
    CQ(DeviceAttributes::maxCq),
    SRQ(DeviceAttributes::maxSrq),
    QP(DeviceAttributes::maxQp),
    COMP_CHANNEL(device -> Integer.MAX_VALUE);

    @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
    private final ToIntFunction<DeviceAttributes> limit;

    Resource(ToIntFunction<DeviceAttributes> limit) {
        this.limit = limit;
    }

    int limitOf(DeviceAttributes device) {
        return limit.applyAsInt(device);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
