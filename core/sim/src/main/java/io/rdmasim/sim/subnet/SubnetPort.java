package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.wire.DirectedRoute;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortState;
import org.jspecify.annotations.Nullable;

/** A port as a sweep found it. */
final class SubnetPort {
    final SubnetNode node;
    final int number;
    long guid;
    int lid;

    @Nullable
    PortInfo info;

    @Nullable
    SubnetPort peer;
    /** Reaches this port's agent. Set only if the port is part of the subnet. */
    @Nullable
    DirectedRoute route;

    SubnetPort(SubnetNode node, int number) {
        this.node = node;
        this.number = number;
    }

    PortInfo info() {
        return requireNonNull(info);
    }

    boolean hasLink() {
        return info != null && info.state() != PortState.DOWN;
    }

    void join(SubnetPort other) {
        peer = other;
        other.peer = this;
    }
}
