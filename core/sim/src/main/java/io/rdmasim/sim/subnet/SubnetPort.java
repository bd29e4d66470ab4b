package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.wire.DirectedRoute;
import io.rdmasim.sim.wire.NodeInfo;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.SaRecord;
import io.rdmasim.sim.wire.SmInfo;
import org.jspecify.annotations.Nullable;

/** A port as a sweep found it. */
final class SubnetPort {
    final SubnetNode node;
    final int number;
    long guid;
    int lid;
    int lidCount;
    boolean mustReregister;

    /** The SMInfo of the subnet manager on this port, or null if none answered. */
    @Nullable
    SmInfo manager;

    @Nullable
    PortInfo info;

    @Nullable
    SubnetPort peer;
    /** The directed route to this port's agent. It is null unless the port is part of the subnet. */
    @Nullable
    DirectedRoute route;

    /** The link's rate once it has been decoded, which every path query through the port needs. */
    private double gbps;

    SubnetPort(SubnetNode node, int number) {
        this.node = node;
        this.number = number;
    }

    void setInfo(PortInfo latest) {
        info = latest;
        gbps = 0;
    }

    PortInfo info() {
        return requireNonNull(info);
    }

    DirectedRoute route() {
        return requireNonNull(route);
    }

    SmInfo manager() {
        return requireNonNull(manager);
    }

    double gbps() {
        if (gbps == 0) {
            gbps = info().rate().nominalGbps();
        }
        return gbps;
    }

    boolean facesAdapter() {
        return peer != null && !peer.node.isSwitch;
    }

    /** Returns the port's LID, or for a switch port the LID of the switch. */
    int ownersLid() {
        return node.isSwitch ? node.ports[0].lid : lid;
    }

    Payload nodeRecord() {
        return SaRecord.node(
                lid, new NodeInfo(node.isSwitch, node.ports.length - 1, node.guid, guid, number), node.description);
    }

    Payload linkRecord() {
        SubnetPort far = requireNonNull(peer);
        return SaRecord.link(ownersLid(), number, far.ownersLid(), far.number);
    }

    boolean hasLink() {
        return info != null && info.state() != PortState.DOWN;
    }

    void join(SubnetPort other) {
        peer = other;
        other.peer = this;
    }
}
