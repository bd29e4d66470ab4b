package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.cm.IbCm;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.wire.Psn;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.Map;
import java.util.random.RandomGenerator;

/** What rdma_cm holds for one adapter: the layers below, the adapter's address, and the ports in use at that address. */
public final class CmaDevice {
    private static final int FIRST_EPHEMERAL_PORT = 32768;
    private static final int LAST_EPHEMERAL_PORT = 60999;

    final Adapter adapter;
    final IbCm cm;
    final Network network;
    private final RandomGenerator random;
    private final Map<ServiceSpace, BitSet> ports = new EnumMap<>(ServiceSpace.class);

    public CmaDevice(Adapter adapter, IbCm cm, Network network, RandomGenerator random) {
        this.adapter = adapter;
        this.cm = cm;
        this.network = network;
        this.random = random;
    }

    /** Whether one of the adapter's ports has the address. */
    boolean has(Gid address) {
        Topology.PortRef owner = Addresses.ownerOf(address, adapter.topology());
        return owner != null && owner.node() == adapter.nodeId();
    }

    int portsInUse() {
        return ports.values().stream().mapToInt(BitSet::cardinality).sum();
    }

    void checkFree(ServiceSpace space, int port) {
        if (port < 1 || port > 0xffff) {
            throw new RdmaException(Errno.EINVAL, "there is no port " + port);
        }
        if (ports(space).get(port)) {
            throw new RdmaException(Errno.EADDRINUSE, "port " + port + " is in use");
        }
    }

    void bind(ServiceSpace space, int port) {
        ports(space).set(port);
    }

    int bindAny(ServiceSpace space) {
        int port = ports(space).nextClearBit(random.nextInt(FIRST_EPHEMERAL_PORT, LAST_EPHEMERAL_PORT + 1));
        if (port > LAST_EPHEMERAL_PORT) {
            port = ports(space).nextClearBit(FIRST_EPHEMERAL_PORT);
        }
        if (port > LAST_EPHEMERAL_PORT) {
            throw new RdmaException(Errno.EADDRNOTAVAIL, "every ephemeral port is in use");
        }
        ports(space).set(port);
        return port;
    }

    void unbind(ServiceSpace space, int port) {
        ports(space).clear(port);
    }

    int newPsn() {
        return random.nextInt() & Psn.MASK;
    }

    private BitSet ports(ServiceSpace space) {
        return ports.computeIfAbsent(space, unused -> new BitSet());
    }
}
