package io.rdmasim.sim.fabric;

import io.rdmasim.sim.event.FlowEvent;
import io.rdmasim.sim.fabric.Topology.PortRef;

/** Records the ports of a switch that run much slower than their like, as a look at its port table would show them. */
final class SlowLinks {

    private SlowLinks() {}

    /**
     * Records the port if it is slow. A port to a host is compared with the switch's other such ports, since links
     * between switches are often faster by design.
     */
    static void check(Node node, Port port, long since) {
        if (!node.spec().isSwitch() || node.topology().cableAt(new PortRef(node.id(), port.number())) == null) {
            return;
        }
        boolean toSwitch = leadsToSwitch(node, new PortRef(node.id(), port.number()));
        long[] rates = node.topology().cabledPorts(node.id()).stream()
                .filter(other -> toSwitch || !leadsToSwitch(node, other))
                .mapToLong(other -> node.port(other.port()).rate().bitsPerSecond())
                .sorted()
                .toArray();
        long usual = rates[rates.length / 2];
        long own = port.rate().bitsPerSecond();
        if (2 * own <= usual) {
            node.recorder()
                    .emit(new FlowEvent.SlowLink(
                            node.now(), node.id(), port.number(), own / 1_000_000, usual / 1_000_000, since));
        }
    }

    /** Tells whether the node's ports differ in rate. Most do not, and need no closer look. */
    static boolean isMixed(Node node) {
        return node.topology().cabledPorts(node.id()).stream()
                        .mapToLong(port -> node.port(port.port()).rate().bitsPerSecond())
                        .distinct()
                        .count()
                > 1;
    }

    private static boolean leadsToSwitch(Node node, PortRef port) {
        return node.topology().node(node.topology().peerOf(port).node()).isSwitch();
    }
}
