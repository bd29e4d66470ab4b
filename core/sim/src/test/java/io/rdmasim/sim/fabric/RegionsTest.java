package io.rdmasim.sim.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.fabric.Topology.PortRef;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RegionsTest {
    @Test
    void aFatTreeFallsIntoItsLeavesAndItsPlanes() {
        Topology tree = Generators.fatTree(8);

        assertThat(sizes(tree)).isEqualTo(Map.of(1 + 4, 32L, 8 + 4, 4L));
        assertThat(longLinks(tree)).containsOnlyKeys("leaf-spine");
    }

    @Test
    void planesThatWouldEachCarryHalfOfTheTrafficAreCutAgain() {
        assertThat(longLinks(Generators.fatTree(4))).containsOnlyKeys("leaf-spine", "core-spine");
    }

    @Test
    void aFabricOfFewLeavesIsCutAtItsHostsToo() {
        assertThat(longLinks(Generators.star(16, 2))).isEqualTo(Map.of("h-leaf", 32L));
        assertThat(longLinks(Generators.leafSpine(7, 2, 3))).containsOnlyKeys("h-leaf", "leaf-spine");
        assertThat(longLinks(Generators.leafSpine(8, 2, 3))).containsOnlyKeys("leaf-spine");
    }

    @Test
    void eachSwitchOfATorusIsARegionWithItsHosts() {
        assertThat(sizes(Generators.torus(List.of(4, 4), 2))).isEqualTo(Map.of(3, 16L));
    }

    @Test
    void aMachineIsNeverDivided() {
        assertThat(sizes(Generators.rails(32, 2, 3, 8))).isEqualTo(Map.of(4 * 2 + 2, 8L, 1, 3L));
        assertThat(sizes(Generators.rails(32, 2, 3, 1))).isEqualTo(Map.of(2, 32L, 1, 2 + 3L));
    }

    @Test
    void aggregationNodesDoNotMakeLeavesOfTheirSwitches() {
        Topology plain = Generators.fatTree(8);
        Topology tree = new Topology();
        plain.nodes().forEach(node -> tree.add(node.name(), "", node.kind(), node.guid(), node.portCount() + 1));
        plain.cables().forEach(cable -> tree.connect(cable.a(), cable.b(), null));
        for (NodeSpec node : plain.switches()) {
            NodeSpec inside = tree.add("agg" + node.id(), "", Topology.Kind.AGGREGATION_NODE, node.id(), 1);
            tree.connect(new PortRef(node.id(), node.portCount() + 1), new PortRef(inside.id(), 1), null);
        }

        assertThat(sizes(tree)).isEqualTo(Map.of(1 + 4, 32L, 8 + 4, 4L, 1, 80L));
    }

    /** How many regions there are of each size. */
    private static Map<Integer, Long> sizes(Topology topology) {
        return new Regions(topology).list().stream().collect(Collectors.groupingBy(List::size, Collectors.counting()));
    }

    /** How many long links there are between each two kinds of node. */
    private static Map<String, Long> longLinks(Topology topology) {
        return topology.cables().stream()
                .filter(new Regions(topology)::isLong)
                .map(cable -> Stream.of(cable.a(), cable.b())
                        .map(end -> topology.node(end.node()).name().replaceAll("\\d", ""))
                        .sorted()
                        .collect(Collectors.joining("-")))
                .collect(Collectors.groupingBy(kinds -> kinds, Collectors.counting()));
    }
}
