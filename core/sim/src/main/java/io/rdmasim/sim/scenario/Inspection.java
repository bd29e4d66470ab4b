package io.rdmasim.sim.scenario;

import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.ethernet.EthernetSwitch;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.wire.PortCounter;
import java.util.ArrayList;
import java.util.List;

/** A node's state as tables. Looking changes nothing. */
public final class Inspection {
    private Inspection() {}

    public static List<Table> of(Node node, Topology topology) {
        List<Table> tables = new ArrayList<>(List.of(ports(node, topology)));
        if (node instanceof Host host) {
            tables.addAll(host.inspect());
        } else if (node instanceof Switch managed) {
            tables.add(managed.inspectQueues());
        } else {
            tables.add(((EthernetSwitch) node).inspectQueues());
        }
        tables.add(timers(node));
        return tables;
    }

    private static Table ports(Node node, Topology topology) {
        return Table.of(
                "ports",
                "port state lid cabled_to sent received discarded",
                topology.cabledPorts(node.id()).stream().map(end -> {
                    Port port = node.port(end.port());
                    return Table.row(
                            end.port(),
                            port.state().name(),
                            port.lid(),
                            topology.describe(topology.peerOf(end)),
                            port.counter(PortCounter.TRANSMIT_PACKETS),
                            port.counter(PortCounter.RECEIVE_PACKETS),
                            port.counter(PortCounter.TRANSMIT_DISCARDS));
                }));
    }

    private static Table timers(Node node) {
        return Table.of(
                "timers",
                "owner armed next_s last_s",
                node.deadlines().entrySet().stream()
                        .map(owner -> Table.row(
                                owner.getKey(),
                                owner.getValue().getCount(),
                                Table.time(owner.getValue().getMin()),
                                Table.time(owner.getValue().getMax()))));
    }
}
