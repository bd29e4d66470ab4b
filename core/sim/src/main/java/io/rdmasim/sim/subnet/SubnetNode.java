package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.ForwardingTable;
import io.rdmasim.sim.wire.Payload;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A node as a sweep found it. */
final class SubnetNode {
    final long guid;
    final boolean isSwitch;
    final SubnetPort[] ports;
    /** The switch's index in {@link Subnet#switches}, or -1. */
    int index = -1;

    int linearTop;

    Payload description = Payload.EMPTY;

    /** Whether the switch has stayed under this manager, and so still holds the tables that the manager wrote. */
    boolean wasOurs;

    @Nullable
    ForwardingTable table;

    SubnetNode(long guid, boolean isSwitch, int portCount) {
        this.guid = guid;
        this.isSwitch = isSwitch;
        ports = new SubnetPort[portCount + 1];
        Arrays.setAll(ports, number -> new SubnetPort(this, number));
        ports[0].guid = guid;
    }

    ForwardingTable table() {
        return requireNonNull(table);
    }

    /** Tells whether the node can be configured. A switch can be only if the PortInfo of its port 0 was read. */
    boolean isComplete() {
        return !isSwitch || ports[0].info != null;
    }
}
