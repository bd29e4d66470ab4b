package io.rdmasim.api;

import java.util.random.RandomGenerator;

/**
 * A single-threaded process. Its callbacks run one at a time, each at one instant; what their calls cost is paid when
 * they return, and delays the next one.
 */
public interface AppContext {
    String hostName();

    long now();

    /** This app's own stream, derived from the run's seed. */
    RandomGenerator random();

    AppTimer newTimer(Runnable onExpiry);

    /** Keeps the process busy for the calls made so far plus {@code duration}, then runs {@code next} before all else. */
    void busy(long duration, Runnable next);

    Device device();

    /** rdma_create_id, in the TCP port space. */
    CmId createId(CmEventHandler handler);

    AppReport report();
}
