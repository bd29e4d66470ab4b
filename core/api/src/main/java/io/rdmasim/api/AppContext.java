package io.rdmasim.api;

import java.util.random.RandomGenerator;

/**
 * A single-threaded process. Its callbacks run one at a time, each at one instant; what their calls cost is paid when
 * they return, and delays the next one. An exception that escapes a callback ends the run.
 */
public interface AppContext {
    String hostName();

    /** In {@linkplain Time picoseconds} from the start of the run. */
    long now();

    /** This app's own stream, derived from the run's seed. */
    RandomGenerator random();

    AppTimer newTimer(Runnable onExpiry);

    /** Keeps the process busy for the calls made so far plus {@code duration}, then runs {@code next} before all else. */
    void busy(long duration, Runnable next);

    /** The host's adapter. ENODEV while it is removed; a new object once it is back. */
    Device device();

    /** The channel that carries the events of all this process's ids. */
    EventChannel events();

    /** rdma_create_id, in the TCP port space. */
    default CmId createId(CmEventHandler handler) {
        return events().createId(PortSpace.TCP, handler);
    }

    Sockets sockets(Sockets.Protocol protocol);

    /** Writes a line to the run's output. */
    void print(String line);

    AppReport report();
}
