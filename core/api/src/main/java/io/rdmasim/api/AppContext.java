package io.rdmasim.api;

import java.util.List;
import java.util.random.RandomGenerator;

/**
 * A single-threaded process. Its callbacks run one at a time, each at one instant; what their calls cost is paid when
 * they return, and delays the next one. An exception that escapes a callback ends the run.
 */
public interface AppContext {
    /** The name of the machine that the process runs on. */
    String hostName();

    /** The simulated time, in {@linkplain Time picoseconds} from the start of the run. */
    long now();

    /** This app's own stream, derived from the run's seed. */
    RandomGenerator random();

    /** Makes a timer that is not armed. {@code onExpiry} runs as a callback of this process. */
    AppTimer newTimer(Runnable onExpiry);

    /** Keeps the process busy for the calls made so far plus {@code duration}, then runs {@code next} before all else. */
    void busy(long duration, Runnable next);

    /**
     * The machine's first adapter, unless the scenario chose another for this app. It is a new object after a removal.
     *
     * @throws RdmaException ENODEV while the adapter is removed
     */
    Device device();

    /** ibv_get_device_list: all of the machine's adapters in order, without those that are removed. */
    List<Device> devices();

    /** The IP address of the adapter that {@link #device} gives. */
    String address();

    /** The channel that carries the events of all this process's ids. */
    EventChannel events();

    /** rdma_create_id, in the TCP port space. */
    default CmId createId(CmEventHandler handler) {
        return events().createId(PortSpace.TCP, handler);
    }

    /** This process's sockets of one protocol. They use the adapter that {@link #device} gives. */
    Sockets sockets(Sockets.Protocol protocol);

    /** Writes a line to the run's output. */
    void print(String line);

    /** Where the app tells the run's metrics of its connections and its work. */
    AppReport report();
}
