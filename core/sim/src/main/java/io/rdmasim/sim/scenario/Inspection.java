package io.rdmasim.sim.scenario;

import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.ethernet.EthernetSwitch;
import io.rdmasim.sim.host.Hca;
import io.rdmasim.sim.observe.Table;
import io.rdmasim.sim.wire.PortCounter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A node's state as tables. Looking changes nothing. */
public final class Inspection {
    private Inspection() {}

    public static List<Table> of(Node node, Topology topology) {
        List<Table> tables = new ArrayList<>(List.of(ports(node, topology)));
        if (node instanceof Hca adapter) {
            tables.addAll(adapter.inspect());
        } else if (node instanceof Switch managed) {
            tables.add(managed.inspectQueues());
        } else {
            tables.add(((EthernetSwitch) node).inspectQueues());
        }
        tables.add(timers(node));
        return tables;
    }

    /** Returns the tables that are too long to show unasked: each port's counters, and an InfiniBand switch's routes. */
    public static List<Table> inDepth(Node node, Topology topology) {
        String columns = Stream.of(PortCounter.values())
                .map(counter -> counter.name().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(" ", "port ", ""));
        Table counters = Table.of(
                "counters",
                columns,
                topology.cabledPorts(node.id()).stream()
                        .map(end -> Stream.<Object>concat(
                                        Stream.of(end.port()),
                                        Stream.of(PortCounter.values()).map(node.port(end.port())::counter))
                                .toList()));
        return node instanceof Switch managed ? List.of(counters, managed.inspectRoutes()) : List.of(counters);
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
