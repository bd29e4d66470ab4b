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
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The configuration that a first sweep would produce, computed from the topology by the manager's algorithms. */
public final class SubnetPlan {
    private final Subnet subnet = new Subnet();
    private final Topology topology;
    private final int managerNode;
    private final Routing routing;
    private final PortPolicy policy;
    private Routing.@Nullable Engine routedBy;

    public SubnetPlan(Fabric fabric, SmSettings settings) {
        this(
                fabric.topology(),
                cable -> PortInfo.ofHardware(fabric.rateOf(cable), fabric.mtu(), fabric.dataLanes()),
                settings.node(),
                settings.routing(),
                settings.ports());
    }

    /** Computes a plan. {@code hardware} returns a port's PortInfo from its cable, which is null if it has none. */
    private SubnetPlan(
            Topology topology,
            Function<Topology.@Nullable Cable, PortInfo> hardware,
            int managerNode,
            Routing routing,
            PortPolicy policy) {
        this.topology = topology;
        this.managerNode = managerNode;
        this.routing = routing;
        this.policy = policy;
        for (Topology.NodeSpec spec : topology.nodes()) {
            SubnetNode node = subnet.add(spec.guid(), spec.isSwitch(), spec.portCount());
            node.description = Smp.description(spec.description());
            node.wasOurs = true;
            for (SubnetPort port : node.ports) {
                PortRef ref = new PortRef(spec.id(), port.number);
                Topology.Cable cable = topology.cableAt(ref);
                port.guid = topology.portGuid(ref);
                port.info =
                        hardware.apply(cable).in(cable != null || port.number == 0 ? PortState.ACTIVE : PortState.DOWN);
            }
        }
        topology.cables().forEach(cable -> port(cable.a()).join(port(cable.b())));
        subnet.survey(port(topology.defaultPort(managerNode)));
        new LidMap(topology, routing).assign(subnet, policy.lmc());
        Stream.concat(subnet.endPorts.stream(), subnet.linkEnds.stream())
                .forEach(port -> port.setInfo(policy.wanted(port, subnet)));
    }

    /**
     * Makes a plan for inspecting routes. The manager is on the first cabled switch, and link properties are arbitrary.
     */
    public static SubnetPlan of(Topology topology, Routing routing) {
        int node = Stream.concat(topology.switches().stream(), topology.hosts().stream())
                .mapToInt(Topology.NodeSpec::id)
                .filter(id -> !topology.cabledPorts(id).isEmpty())
                .findFirst()
                .orElse(0);
        return new SubnetPlan(
                topology,
                cable -> PortInfo.ofHardware(Fabric.USUAL_RATE, 4096, 1),
                node,
                routing,
                PortPolicy.OPENSM_DEFAULTS);
    }

    public int managerNode() {
        return managerNode;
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
                policy.tablesFor(planned, subnet).forEach(write -> set(node, port, write));
            }
            if (planned.number == 0 && node instanceof Switch fabricSwitch) {
                int top = routed().topLid;
                fabricSwitch.startWith(planned.node.table(), top);
            }
        }
    }

    /** Returns the engine that routed the fabric. It is min-hop if the requested engine does not suit the fabric. */
    public Routing.Engine engine() {
        if (routedBy == null) {
            routedBy = routing.route(subnet, node -> null);
        }
        return routedBy;
    }

    /** Returns a port's LID, or {@link Lid#NONE} if the manager cannot reach the port. */
    public int lidOf(PortRef port) {
        return port(port).lid;
    }

    /** Returns a switch's forwarding table, which is empty if the manager cannot reach the switch. */
    public ForwardingTable tableOf(int node) {
        return Objects.requireNonNullElseGet(
                requireNonNull(routed().node(topology.node(node).guid())).table, () -> new ForwardingTable(0));
    }

    /**
     * Returns the subnet with its routes. Routing is done on demand: it is slow, and a shard of plain hosts needs none.
     */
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
