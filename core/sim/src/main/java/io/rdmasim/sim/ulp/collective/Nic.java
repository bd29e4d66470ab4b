package io.rdmasim.sim.ulp.collective;

import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Device;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.GidEntry;
import io.rdmasim.api.LinkLayer;
import io.rdmasim.api.PortAttributes;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.os.AppThread;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.host.verbs.VerbsContext;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Consumer;

/** One rank's adapter, as a communicator has opened it. */
final class Nic {
    final int rank;
    /** The rank's proxy thread. */
    final AppThread thread;

    final Device device;
    final int port;
    final ProtectionDomain pd;
    final CompletionQueue cq;
    /** The connections that use this adapter, by their queue pairs' numbers. */
    final Map<Integer, Connection> connections = new TreeMap<>();
    /** The connections that have their peer's address, and wait their turn to be taken to RTS. */
    final ArrayDeque<Connection> unconnected = new ArrayDeque<>();

    private final Adapter adapter;

    Nic(AppProcess process, int rank, Adapter adapter, Consumer<Nic> onCompletions) {
        this.rank = rank;
        this.adapter = adapter;
        device = process.openWithThread(adapter);
        thread = process.threadOf(adapter);
        port = device.defaultPort();
        pd = device.allocPd();
        cq = device.createPolledCq(device.attributes().maxCqe(), ready -> onCompletions.accept(this));
    }

    /** Returns the kernel's adapter for a rank of the process's machine. */
    static Adapter adapterOf(AppProcess process, Ranks ranks, int rank) {
        return process.ibDevices().stream()
                .filter(device -> device.node().id() == ranks.adapter(rank).id())
                .findFirst()
                .orElseThrow()
                .adapter();
    }

    /** Throws ENODEV or EAGAIN unless the adapter is there, and the port that a rank would use is active. */
    static void requireActive(AppProcess process, Adapter adapter) {
        Device device = process.openWithThread(adapter);
        PortAttributes.State state = device.port(device.defaultPort()).state();
        if (state != PortAttributes.State.ACTIVE) {
            throw new RdmaException(Errno.EAGAIN, "port " + device.defaultPort() + " is " + state);
        }
    }

    Adapter adapter() {
        return adapter;
    }

    /** Whether the adapter has been removed since it was opened, even if it is back. */
    boolean isRemoved() {
        return ((VerbsContext) device).isClosed();
    }

    /** Returns the source GID's index: the one that is asked for, or else the usual one on RoCE and none on InfiniBand. */
    OptionalInt gidIndex(OptionalInt wanted) {
        return wanted.isEmpty() && device.port(port).linkLayer() == LinkLayer.ETHERNET
                ? OptionalInt.of(device.defaultGidIndex())
                : wanted;
    }

    Gid gid(int index) {
        List<GidEntry> gids = device.gids(port);
        if (index >= gids.size()) {
            throw new RdmaException(Errno.EINVAL, "can't read sgid of index " + index);
        }
        Gid gid = gids.get(index).gid();
        if (gid.equals(Gid.ZERO)) {
            throw new RdmaException(Errno.ENODATA, "the GID table has no entry at index " + index);
        }
        return gid;
    }

    void close() {
        connections.values().forEach(Connection::close);
        cq.destroy();
        pd.deallocate();
    }
}
