package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortState;

/** What a first sweep would leave behind, worked out from the topology by the manager's own algorithms. */
public final class SubnetPlan {
    private final Subnet subnet = new Subnet();
    private final Fabric fabric;
    private boolean routed;

    public SubnetPlan(Fabric fabric, int managerHost) {
        this.fabric = fabric;
        Topology topology = fabric.topology();
        for (Topology.NodeSpec spec : topology.nodes()) {
            for (SubnetPort port : subnet.add(spec.guid(), spec.isSwitch(), spec.portCount()).ports) {
                PortRef ref = new PortRef(spec.id(), port.number);
                LinkRate rate = fabric.rateOf(topology.cableAt(ref));
                port.guid = topology.portGuid(ref);
                // Through the wire format, which is all that a sweep would learn.
                port.info = PortInfo.decode(new PortInfo(0, 0, 0, PortState.ACTIVE, rate, fabric.mtu()).encode(false));
            }
        }
        topology.cables().forEach(cable -> port(cable.a()).join(port(cable.b())));
        subnet.survey(port(topology.defaultPort(managerHost)));
        new LidMap().assign(subnet);
    }

    /** Puts a node into its configured state. */
    public void apply(Node node) {
        for (SubnetPort planned : requireNonNull(subnet.node(node.spec().guid())).ports) {
            if (planned.route == null) {
                continue;
            }
            Port port = node.port(planned.number);
            if (planned.peer != null) {
                port.startActive();
            }
            if (planned.lid != Lid.NONE) {
                port.setLids(planned.lid, subnet.managerLid());
            }
            if (planned.number == 0 && node instanceof Switch fabricSwitch) {
                int top = routed().topLid;
                fabricSwitch.startWith(planned.node.table(), top);
            }
        }
    }

    /** Routing is the costly part, and a shard of plain hosts never needs it. */
    Subnet routed() {
        if (!routed) {
            routed = true;
            MinHop.route(subnet, node -> null);
        }
        return subnet;
    }

    private SubnetPort port(PortRef ref) {
        return requireNonNull(subnet.node(fabric.topology().node(ref.node()).guid())).ports[ref.port()];
    }
}
