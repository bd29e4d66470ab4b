package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.ForwardingTable;
import io.rdmasim.sim.wire.DirectedRoute;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.Smp;
import io.rdmasim.sim.wire.SwitchInfo;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Writes a routed subnet to the fabric: LIDs, then tables, then port states. It sends only what differs. */
final class Configuration {
    private final SmpQueue smps;
    /** By switch GUID, the tables that are known to be in place. */
    private final Long2ObjectHashMap<ForwardingTable> programmed = new Long2ObjectHashMap<>();

    Configuration(SmpQueue smps) {
        this.smps = smps;
    }

    @Nullable
    ForwardingTable programmed(SubnetNode node) {
        return programmed.get(node.guid);
    }

    void markProgrammed(SubnetNode node) {
        programmed.put(node.guid, node.table());
    }

    void writeAddressesAndTables(Subnet subnet, Runnable next) {
        for (SubnetPort port : subnet.endPorts) {
            if (port.info().lid() != port.lid || port.info().smLid() != subnet.managerLid()) {
                setPort(subnet, port, PortState.NO_CHANGE);
            }
        }
        smps.drain(() -> {
            subnet.switches.forEach(node -> writeTable(node, subnet.topLid));
            smps.drain(next);
        });
    }

    /** Every port is armed before any is made active, so that no packet meets a port that cannot take it. */
    void activate(Subnet subnet, Runnable next) {
        step(
                subnet,
                PortState.INITIALIZE,
                PortState.ARMED,
                () -> step(subnet, PortState.ARMED, PortState.ACTIVE, next));
    }

    private void step(Subnet subnet, PortState from, PortState to, Runnable next) {
        for (SubnetPort port : subnet.linkEnds) {
            if (port.info().state() == from) {
                setPort(subnet, port, to);
            }
        }
        smps.drain(next);
    }

    private void setPort(Subnet subnet, SubnetPort port, PortState state) {
        PortInfo wanted = port.info().with(port.lid, port.lid == Lid.NONE ? Lid.NONE : subnet.managerLid(), state);
        smps.set(
                requireNonNull(port.route),
                Smp.PORT_INFO,
                port.number,
                wanted.encode(true),
                data -> port.info = PortInfo.decode(data));
    }

    /** The table counts as in place only when every block has been confirmed. */
    private void writeTable(SubnetNode node, int topLid) {
        DirectedRoute route = requireNonNull(node.ports[0].route);
        if (node.linearTop != topLid) {
            smps.set(
                    route,
                    Smp.SWITCH_INFO,
                    0,
                    new SwitchInfo(topLid, false).encode(),
                    unused -> node.linearTop = topLid);
        }
        ForwardingTable table = node.table();
        ForwardingTable old = programmed.remove(node.guid);
        BitSet unconfirmed = new BitSet();
        IntStream.range(0, table.blocks())
                .filter(block -> old == null || !table.hasSameBlock(old, block))
                .forEach(block -> {
                    unconfirmed.set(block);
                    smps.set(route, Smp.LINEAR_FORWARDING_TABLE, block, table.block(block), unused -> {
                        unconfirmed.clear(block);
                        if (unconfirmed.isEmpty()) {
                            markProgrammed(node);
                        }
                    });
                });
        if (unconfirmed.isEmpty()) {
            markProgrammed(node);
        }
    }
}
