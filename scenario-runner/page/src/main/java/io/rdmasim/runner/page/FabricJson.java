package io.rdmasim.runner.page;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.subnet.SmSettings;
import java.util.List;
import java.util.stream.Stream;

/**
 * The nodes and cables that the map draws. A node's number is its place in {@code names}.
 *
 * @param cables four numbers for each cable: a node and a port for each end
 * @param managers the nodes that run a subnet manager
 * @param aggregationNodes the adapters that are inside switches
 */
public record FabricJson(
        List<String> names,
        List<Integer> switches,
        List<Integer> cables,
        List<Integer> managers,
        List<Integer> aggregationNodes) {
    public static FabricJson of(Scenario scenario) {
        Topology topology = scenario.topology();
        return new FabricJson(
                topology.nodes().stream().map(NodeSpec::name).toList(),
                topology.switches().stream().map(NodeSpec::id).toList(),
                topology.cables().stream()
                        .flatMap(cable -> Stream.of(cable.a(), cable.b()))
                        .flatMap(end -> Stream.of(end.node(), end.port()))
                        .toList(),
                scenario.managers().stream().map(SmSettings::node).toList(),
                topology.nodes().stream()
                        .filter(node -> node.kind() == Topology.Kind.AGGREGATION_NODE)
                        .map(NodeSpec::id)
                        .toList());
    }
}
