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
    /** A switch's place in {@link Subnet#switches}, or -1. */
    int index = -1;

    int linearTop;

    Payload description = Payload.EMPTY;

    /** Whether a switch still had this manager as its own, and so still has what that wrote. */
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

    /** A switch is of use only if its own port answered. */
    boolean isComplete() {
        return !isSwitch || ports[0].info != null;
    }
}
