package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.ForwardingTable;
import io.rdmasim.sim.fabric.ManagedNode;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.wire.DirectedRoute;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.Smp;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a first sweep would leave behind, worked out from the topology by the manager's own algorithms. */
public final class SubnetPlan {
    private final Subnet subnet = new Subnet();
    private final Topology topology;
    private final SmSettings settings;
    private Routing.@Nullable Engine routedBy;

    public SubnetPlan(Fabric fabric, SmSettings settings) {
        this.settings = settings;
        topology = fabric.topology();
        for (Topology.NodeSpec spec : topology.nodes()) {
            SubnetNode node = subnet.add(spec.guid(), spec.isSwitch(), spec.portCount());
            node.description = Smp.description(spec.description());
            node.wasOurs = true;
            for (SubnetPort port : node.ports) {
                PortRef ref = new PortRef(spec.id(), port.number);
                Topology.Cable cable = topology.cableAt(ref);
                port.guid = topology.portGuid(ref);
                port.info = PortInfo.ofHardware(fabric.rateOf(cable), fabric.mtu(), fabric.dataLanes())
                        .in(cable != null || port.number == 0 ? PortState.ACTIVE : PortState.DOWN);
            }
        }
        topology.cables().forEach(cable -> port(cable.a()).join(port(cable.b())));
        subnet.survey(port(topology.defaultPort(settings.node())));
        new LidMap(topology, settings.routing()).assign(subnet, settings.ports().lmc());
        Stream.concat(subnet.endPorts.stream(), subnet.linkEnds.stream())
                .forEach(port -> port.info = settings.ports().wanted(port, subnet));
    }

    /** For looking at a routing: the manager is on the first cabled switch, and the links' properties are of no account. */
    public static SubnetPlan of(Topology topology, Routing routing) {
        int node = Stream.concat(topology.switches().stream(), topology.hosts().stream())
                .mapToInt(Topology.NodeSpec::id)
                .filter(id -> !topology.cabledPorts(id).isEmpty())
                .findFirst()
                .orElse(0);
        return new SubnetPlan(
                new Fabric(topology, 1, 1, Fabric.USUAL_RATE, 4096, 0, 1, 0, null),
                new SmSettings(
                        node,
                        0,
                        routing,
                        PortPolicy.OPENSM_DEFAULTS,
                        new SmSettings.Timers(0, 0, 0, 0, 0, 0, 0, 0, 0, 0)));
    }

    public int managerNode() {
        return settings.node();
    }

    /** Puts a node into its configured state, by the Sets that a manager would send. */
    public void apply(ManagedNode node) {
        for (SubnetPort planned : requireNonNull(subnet.node(node.spec().guid())).ports) {
            if (planned.route == null) {
                continue;
            }
            Port port = node.port(planned.number);
            if (planned.peer != null) {
                port.startActive();
            }
            set(
                    node,
                    port,
                    new PortPolicy.TableWrite(
                            Smp.PORT_INFO,
                            planned.number,
                            planned.info().copy().asking(PortState.NO_CHANGE).encode()));
            if (planned.peer != null) {
                settings.ports().tablesFor(planned, subnet).forEach(write -> set(node, port, write));
            }
            if (planned.number == 0 && node instanceof Switch fabricSwitch) {
                int top = routed().topLid;
                fabricSwitch.startWith(planned.node.table(), top);
            }
        }
    }

    /** Min-hop, if the engine that was asked for does not suit the fabric. */
    public Routing.Engine engine() {
        if (routedBy == null) {
            routedBy = settings.routing().route(subnet, node -> null);
        }
        return routedBy;
    }

    /** {@link Lid#NONE} for a port that the manager cannot reach. */
    public int lidOf(PortRef port) {
        return port(port).lid;
    }

    /** Empty for a switch that the manager cannot reach. */
    public ForwardingTable tableOf(int node) {
        return Objects.requireNonNullElseGet(
                requireNonNull(routed().node(topology.node(node).guid())).table, () -> new ForwardingTable(0));
    }

    /** Routing is the costly part, and a shard of plain hosts never needs it. */
    Subnet routed() {
        engine();
        return subnet;
    }

    private static void set(ManagedNode node, Port port, PortPolicy.TableWrite write) {
        node.answer(
                Smp.directed(DirectedRoute.LOCAL, Mad.SET, 0, write.attribute(), write.modifier(), write.data()), port);
    }

    private SubnetPort port(PortRef ref) {
        return requireNonNull(subnet.node(topology.node(ref.node()).guid())).ports[ref.port()];
    }
}
