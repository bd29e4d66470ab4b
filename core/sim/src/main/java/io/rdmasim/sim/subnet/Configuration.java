package io.rdmasim.sim.subnet;

import io.rdmasim.sim.fabric.ForwardingTable;
import io.rdmasim.sim.wire.DirectedRoute;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortInfo.Field;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.Smp;
import io.rdmasim.sim.wire.SwitchInfo;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/** Writes a subnet's configuration to the fabric: LIDs, then tables, then port states. It sends only the changes. */
final class Configuration {
    private final SmpQueue smps;
    private final PortPolicy policy;

    /** By switch GUID, the tables that are known to be in place. */
    private final Long2ObjectHashMap<ForwardingTable> programmed = new Long2ObjectHashMap<>();

    /** The GUIDs of the ports that the last sweep found. */
    private final LongHashSet known = new LongHashSet();

    Configuration(SmpQueue smps, PortPolicy policy) {
        this.smps = smps;
        this.policy = policy;
    }

    @Nullable
    ForwardingTable programmed(SubnetNode node) {
        return node.wasOurs ? programmed.get(node.guid) : null;
    }

    void markProgrammed(SubnetNode node) {
        programmed.put(node.guid, node.table());
    }

    /**
     * Writes the ports' LIDs, P_Key tables and SL-to-VL tables. {@code afresh} rewrites the tables of every port.
     * {@code reregister} marks every adapter that already has a manager for client reregistration. Otherwise only those
     * are marked that had another manager, or were unreachable while their link stayed up. OpenSM decides this in
     * lid_mgr_set_physp_pi, which cites section 14.4.11 of the specification 1.2.
     */
    void writeAddresses(Subnet subnet, boolean afresh, boolean reregister, Runnable next) {
        for (SubnetPort port : subnet.endPorts) {
            boolean wasCutOff = !known.isEmpty()
                    && !known.contains(port.guid)
                    && port.info().state() == PortState.ACTIVE;
            port.mustReregister = !port.node.isSwitch
                    && port.info().smLid() != Lid.NONE
                    && (reregister || wasCutOff || port.info().smLid() != subnet.managerLid());
            setIfDifferent(subnet, port);
        }
        known.clear();
        subnet.endPorts.forEach(port -> known.add(port.guid));
        for (SubnetPort port : subnet.linkEnds) {
            if (afresh
                    || port.info().state() != PortState.ACTIVE
                    || port.mustReregister
                    || (port.node.isSwitch && !port.node.wasOurs)) {
                policy.tablesFor(port, subnet)
                        .forEach(write -> smps.set(
                                port.route(), write.attribute(), write.modifier(), write.data(), unused -> {}));
            }
            if (port.node.isSwitch && port.info().state() == PortState.ACTIVE) {
                setIfDifferent(subnet, port);
            }
        }
        smps.drain(next);
    }

    void writeTables(Subnet routed, Runnable next) {
        routed.switches.forEach(node -> writeTable(node, routed.topLid));
        smps.drain(next);
    }

    /**
     * Activates the ports. As in OpenSM's do_sweep, all are armed before any becomes active, so that no packet reaches
     * a port that cannot accept it. Client reregistration is requested last, when the SA can be reached.
     */
    void activate(Subnet subnet, Runnable next) {
        step(
                subnet,
                PortState.INITIALIZE,
                PortState.ARMED,
                () -> step(subnet, PortState.ARMED, PortState.ACTIVE, () -> {
                    subnet.endPorts.stream()
                            .filter(port -> port.mustReregister)
                            .forEach(port -> set(
                                    port,
                                    policy.wanted(port, subnet).set(Field.CLIENT_REREGISTER, 1),
                                    PortState.NO_CHANGE));
                    smps.drain(next);
                }));
    }

    private void step(Subnet subnet, PortState from, PortState to, Runnable next) {
        for (SubnetPort port : subnet.linkEnds) {
            if (port.info().state() == from) {
                set(port, policy.wanted(port, subnet), to);
            }
        }
        smps.drain(next);
    }

    private void setIfDifferent(Subnet subnet, SubnetPort port) {
        PortInfo wanted = policy.wanted(port, subnet);
        if (!wanted.equals(port.info())) {
            set(port, wanted, PortState.NO_CHANGE);
        }
    }

    private void set(SubnetPort port, PortInfo wanted, PortState state) {
        smps.set(
                port.route(),
                Smp.PORT_INFO,
                port.number,
                wanted.asking(state).encode(),
                data -> port.setInfo(PortInfo.decode(data)));
    }

    /** Writes the changed blocks of a switch's table. It counts as programmed only when all are confirmed. */
    private void writeTable(SubnetNode node, int topLid) {
        DirectedRoute route = node.ports[0].route();
        if (node.linearTop != topLid) {
            smps.set(
                    route,
                    Smp.SWITCH_INFO,
                    0,
                    new SwitchInfo(topLid, 0, false).encode(),
                    unused -> node.linearTop = topLid);
        }
        ForwardingTable table = node.table();
        ForwardingTable old = programmed(node);
        programmed.remove(node.guid);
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
