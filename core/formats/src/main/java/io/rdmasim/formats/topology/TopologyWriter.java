package io.rdmasim.formats.topology;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.LinkRate;
import java.util.HexFormat;
import java.util.Objects;

/** Writes a topology for ibsim and the InfiniBand tools. */
public final class TopologyWriter {
    private TopologyWriter() {}

    /**
     * Writes a topology as {@code ibnetdiscover} prints it, which ibsim and rdmasim can read. A cable without a rate
     * gets {@code defaultRate}.
     */
    public static String ibnetdiscover(Topology topology, LinkRate defaultRate) {
        StringBuilder text = new StringBuilder();
        for (NodeSpec node : topology.nodes()) {
            text.append("vendid=0x%x\ndevid=0x0\nsysimgguid=0x%x\n".formatted(node.guid() >>> 40, node.guid()));
            text.append(
                    node.isSwitch()
                            ? "switchguid=0x%1$x(%1$x)\nSwitch".formatted(node.guid())
                            : "caguid=0x%x\nCa".formatted(node.guid()));
            text.append("\t%s \"%s\"\t\t# \"%s\"".formatted(node.portCount(), idOf(node), node.description()));
            text.append(
                    node.isSwitch()
                            ? " enhanced port 0 lid %s lmc 0\n".formatted(lidOf(topology, new PortRef(node.id(), 0)))
                            : "\n");
            for (PortRef port : topology.cabledPorts(node.id())) {
                PortRef peer = topology.peerOf(port);
                NodeSpec other = topology.node(peer.node());
                text.append("%s\t\"%s\"%s\t\t# %s\"%s\" lid %s %s\n"
                        .formatted(
                                portOf(topology, port),
                                idOf(other),
                                portOf(topology, peer),
                                node.isSwitch() ? "" : "lid " + lidOf(topology, port) + " lmc 0 ",
                                other.description(),
                                lidOf(topology, peer),
                                Objects.requireNonNullElse(
                                        requireNonNull(topology.cableAt(port)).rate(), defaultRate)));
            }
            text.append('\n');
        }
        return text.toString();
    }

    public static String idOf(NodeSpec node) {
        return (node.isSwitch() ? "S-" : "H-") + HexFormat.of().toHexDigits(node.guid());
    }

    private static String portOf(Topology topology, PortRef port) {
        return "[" + port.port() + "]"
                + (topology.node(port.node()).isSwitch() ? "" : "(%x) ".formatted(topology.portGuid(port)));
    }

    private static int lidOf(Topology topology, PortRef port) {
        return topology.lids()
                .getOrDefault(topology.node(port.node()).isSwitch() ? new PortRef(port.node(), 0) : port, Lid.NONE);
    }
}
