package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.Gid;

/** A fixed table in which every host knows every other. Node n has the address 10.0.0.1 + n. */
public final class StaticNeighbours implements Neighbours {
    private static final int FIRST_ADDRESS = 0x0a00_0001;

    private final Topology topology;
    private final int self;

    public StaticNeighbours(Topology topology, int self) {
        this.topology = topology;
        this.self = self;
    }

    @Override
    public int ownAddress() {
        return FIRST_ADDRESS + self;
    }

    @Override
    public void resolve(String host, Listener listener) {
        Topology.NodeSpec node = topology.node(host);
        if (node == null || node.isSwitch()) {
            listener.resolved(null);
        } else {
            listener.resolved(new Neighbour(
                    FIRST_ADDRESS + node.id(), Gid.of(topology.portGuid(topology.defaultPort(node.id())))));
        }
    }
}
