package io.rdmasim.sim.host;

import io.rdmasim.sim.host.mad.GsiReceiveQueue;
import io.rdmasim.sim.host.nic.DcqcnSettings;
import io.rdmasim.sim.host.os.Costs;
import io.rdmasim.sim.host.sa.PathCaching;
import io.rdmasim.sim.host.verbs.Quirks;
import io.rdmasim.sim.keys.Inline;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.WordOr;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The settings that a scenario gives one host. */
public record Machine(
        @Inline Quirks quirks,

        @Key(doc = "Changes how long the host's software takes; see [costs](#costs).")
        Costs costs,

        @Key(
                fallback = "false",
                doc = "Whether the host remembers the paths that it has been told; see [the"
                        + " administrator](subnet.md#the-administrator).")
        WordOr<Subscription, Boolean> pathCache,

        @Key(
                fallback = "1",
                min = 1,
                max = 1024,
                doc = "How many messages ib_cm handles at once. With several workers, one message can overtake"
                        + " another.")
        int cmWorkers,

        @Key(
                min = GsiReceiveQueue.MIN_SIZE,
                max = GsiReceiveQueue.MAX_SIZE,
                absent = "`512`; `8192` where a subnet manager runs",
                doc = "How many receives QP 1 has, as ib_core's `recv_queue_size` sets. A MAD that finds none is"
                        + " dropped.")
        OptionalInt madRecvQueueSize,

        @Key(doc = "The [parameters of DCQCN](roce.md#parameters), which runs with `fabric.ecn`.")
        DcqcnSettings dcqcn,

        @Key(
                min = 1,
                max = 1 << 20,
                absent = "`262144`; `1048560` for `rxe`",
                doc = "How many queue pairs each adapter can have; see [limits](adapters.md#limits).")
        OptionalInt maxQp,

        @Key(
                fallback = "unlimited",
                unit = Key.Unit.BYTES,
                doc = "How much memory each process may register, as `ulimit -l` sets.")
        WordOr<NoLimit, Long> memlock,

        @Key(
                absent = "not loaded",
                doc = "Loads the [IPoIB](protocols.md#ipoib) driver at boot, with [these keys](#ipoib).")
        @Nullable
        IpoibSettings ipoib) {

    /** The value of {@code path_cache} for a cache that also subscribes to the subnet administrator's reports. */
    public enum Subscription {
        SUBSCRIBED
    }

    /** The value of {@code memlock} that sets no limit. */
    public enum NoLimit {
        UNLIMITED
    }

    public PathCaching pathCaching() {
        return pathCache
                .value()
                .map(on -> on ? PathCaching.ON : PathCaching.OFF)
                .orElse(PathCaching.SUBSCRIBED);
    }

    /**
     * Returns these settings for a host that runs a subnet manager. All hosts send their queries there, so QP 1's
     * receive queue defaults to the largest size that Linux allows.
     */
    public Machine forSubnetManager() {
        return new Machine(
                quirks,
                costs,
                pathCache,
                cmWorkers,
                OptionalInt.of(madRecvQueueSize.orElse(GsiReceiveQueue.MAX_SIZE)),
                dcqcn,
                maxQp,
                memlock,
                ipoib);
    }
}
