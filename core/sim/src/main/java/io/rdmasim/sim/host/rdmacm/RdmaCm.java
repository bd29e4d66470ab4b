package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.engine.WorkQueue;
import io.rdmasim.sim.host.cm.IbCm;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.os.Cpu;
import io.rdmasim.sim.host.sa.PathClient;
import io.rdmasim.sim.host.verbs.Adapter;
import io.rdmasim.sim.wire.Psn;
import java.util.BitSet;
import java.util.random.RandomGenerator;

/** What all of a host's rdma_cm ids share: the port space, the address queue and the layers below. */
public final class RdmaCm {
    private static final int FIRST_EPHEMERAL_PORT = 32768;
    private static final int LAST_EPHEMERAL_PORT = 60999;

    final Adapter adapter;
    final IbCm cm;
    final PathClient paths;
    final Neighbours neighbours;

    private final WorkQueue addressQueue;
    private final RandomGenerator random;
    private final BitSet boundPorts = new BitSet();

    public RdmaCm(Adapter adapter, IbCm cm, PathClient paths, Neighbours neighbours, Cpu cpu, RandomGenerator random) {
        this.adapter = adapter;
        this.cm = cm;
        this.paths = paths;
        this.neighbours = neighbours;
        this.random = random;
        addressQueue = new WorkQueue(adapter.clock(), () -> cpu.time(Cost.RESOLVE_ADDR));
    }

    void resolve(String host, Neighbours.Listener listener) {
        addressQueue.add(() -> neighbours.resolve(host, listener));
    }

    void bind(int port) {
        if (port < 1 || port > 0xffff) {
            throw new RdmaException(Errno.EINVAL, "there is no port " + port);
        }
        if (boundPorts.get(port)) {
            throw new RdmaException(Errno.EADDRINUSE, "port " + port + " is in use");
        }
        boundPorts.set(port);
    }

    int bindAny() {
        int port = boundPorts.nextClearBit(random.nextInt(FIRST_EPHEMERAL_PORT, LAST_EPHEMERAL_PORT + 1));
        if (port > LAST_EPHEMERAL_PORT) {
            port = boundPorts.nextClearBit(FIRST_EPHEMERAL_PORT);
        }
        if (port > LAST_EPHEMERAL_PORT) {
            throw new RdmaException(Errno.EADDRNOTAVAIL, "every ephemeral port is in use");
        }
        boundPorts.set(port);
        return port;
    }

    void unbind(int port) {
        boundPorts.clear(port);
    }

    int newPsn() {
        return random.nextInt() & Psn.MASK;
    }
}
