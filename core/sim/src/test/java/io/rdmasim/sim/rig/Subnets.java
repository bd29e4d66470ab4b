package io.rdmasim.sim.rig;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads what a subnet manager has written into the ports and the switches of a rig. */
public final class Subnets {
    private Subnets() {}

    /** The ports by which a packet leaves each switch, until it reaches a host. */
    public static List<String> route(Rig rig, String from, ToIntFunction<String> table) {
        Topology topology = rig.topology();
        List<String> exits = new ArrayList<>();
        for (Topology.NodeSpec at = topology.node(from); at.isSwitch(); ) {
            PortRef exit = new PortRef(at.id(), table.applyAsInt(at.name()));
            assertThat(exits).as("a loop").doesNotContain(topology.describe(exit));
            exits.add(topology.describe(exit));
            at = topology.node(topology.peerOf(exit).node());
        }
        return exits;
    }

    /** By node: a host's LIDs and SM LIDs, or a switch's LID and table. */
    public static Map<String, List<Integer>> configuration(Rig rig) {
        Map<String, List<Integer>> state = new TreeMap<>();
        for (Topology.NodeSpec spec : rig.topology().nodes()) {
            Node node = rig.node(spec.name());
            IntStream lids = IntStream.rangeClosed(0, spec.portCount())
                    .flatMap(port ->
                            IntStream.of(node.port(port).lid(), node.port(port).smLid()));
            IntStream table = node instanceof Switch fabricSwitch
                    ? IntStream.rangeClosed(1, rig.topology().lidsNeeded()).map(fabricSwitch::portFor)
                    : IntStream.empty();
            state.put(spec.name(), IntStream.concat(lids, table).boxed().toList());
        }
        return state;
    }

    public static Stream<Port> ports(Rig rig) {
        return portsOf(rig, rig.topology().nodes());
    }

    public static Stream<Port> hostPorts(Rig rig) {
        return portsOf(rig, rig.topology().hosts());
    }

    /** Each state of the manager on a node, after the second in which it began. */
    public static List<String> states(Rig rig, String node) {
        return rig.events(node, SubnetEvent.ManagerStateChanged.class).stream()
                .map(event -> event.time() / SECOND + " " + event.state())
                .toList();
    }

    /** The nodes that the hosts take for their manager. */
    public static Set<String> managersKnown(Rig rig) {
        return rig.topology().hosts().stream()
                .map(host -> rig.node(host.name()).port(1).smLid())
                .flatMap(lid -> rig.topology().nodes().stream().filter(node -> lid > 0 && lidOf(rig, node) == lid))
                .map(NodeSpec::name)
                .collect(Collectors.toSet());
    }

    private static int lidOf(Rig rig, NodeSpec node) {
        return rig.node(node.name()).port(node.isSwitch() ? 0 : 1).lid();
    }

    public static List<Integer> lids(Rig rig) {
        return rig.topology().nodes().stream().map(node -> lidOf(rig, node)).toList();
    }

    private static Stream<Port> portsOf(Rig rig, List<Topology.NodeSpec> nodes) {
        return nodes.stream()
                .flatMap(node -> rig.topology().cabledPorts(node.id()).stream()
                        .map(port -> rig.node(node.name()).port(port.port())));
    }
}
