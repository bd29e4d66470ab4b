package io.rdmasim.analysis;

import static io.rdmasim.sim.fabric.Generators.dragonfly;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.fabric.Generators.torus;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.subnet.Routing;
import io.rdmasim.sim.subnet.SubnetPlan;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the routing engines promise, as the check of routes finds it. */
class RouteCheckTest {

    @Test
    void aRingsPathsAreCountedAndItsLoopIsFound() {
        Topology ring = torus(List.of(5), 2);
        RouteCheck check = new RouteCheck(ring, plan(ring, Routing.Engine.MINHOP));
        assertThat(check.pairsByHops()).isEqualTo(Map.of(2, 10L, 3, 40L, 4, 40L));
        assertThat(check.pathsBy(check.busiestLink()))
                .as("three pairs of switches cross each cable")
                .isEqualTo(3 * 4);
        assertThat(check.creditLoop()).map(PortRef::node).hasSize(5).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @MethodSource("fabricsWithCycles")
    void upDownReachesEveryoneWithoutALoopWhereMinHopHasOne(Topology topology) {
        RouteCheck upDown = new RouteCheck(topology, plan(topology, Routing.Engine.UPDN));
        assertThat(upDown.unreachableExample()).isNull();
        assertThat(upDown.creditLoop()).isEmpty();
        assertThat(new RouteCheck(topology, plan(topology, Routing.Engine.MINHOP)).creditLoop())
                .isNotEmpty();
        assertThat(plan(topology, Routing.Engine.FTREE).engine()).isEqualTo(Routing.Engine.MINHOP);
    }

    @Property(tries = 300, seed = "5")
    void soItDoesOnAnyFabricFromAnyRoot(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int switches = random.nextInt(2, 20);
        Topology topology = new Topology();
        int[] used = new int[switches];
        IntStream.range(0, switches)
                .forEach(node -> topology.add("s" + node, "", Topology.Kind.SWITCH, random.nextLong(), 100));
        for (int cable = 1; cable < 2 * switches; cable++) {
            int from = cable < switches ? cable : random.nextInt(switches);
            int to = random.nextInt(Math.min(cable, switches));
            topology.connect(new PortRef(from, ++used[from]), new PortRef(to, ++used[to]), null);
        }
        for (int node = 0; node < switches; node++) {
            topology.connect(
                    new PortRef(node, 100),
                    new PortRef(
                            topology.add("h" + node, "", Topology.Kind.HOST, 16L * node + 16, 1)
                                    .id(),
                            1),
                    null);
        }
        RouteCheck check =
                new RouteCheck(topology, plan(topology, Routing.Engine.UPDN, "s" + random.nextInt(switches)));
        assertThat(check.unreachableExample()).isNull();
        assertThat(check.creditLoop()).isEmpty();
    }

    @Test
    void rootsThatOnlyMeetBelowLeavePairsUnreachable() {
        Topology tree = leafSpine(2, 1, 2);
        RouteCheck check = new RouteCheck(tree, plan(tree, Routing.Engine.UPDN, "leaf0", "leaf1"));
        assertThat(check.pairsByHops()).containsEntry(RouteCheck.UNREACHABLE, 8L);
        assertThat(check.unreachableExample()).isNotNull();
    }

    private static SubnetPlan plan(Topology topology, Routing.Engine engine, String... roots) {
        return SubnetPlan.of(
                topology,
                new Routing(
                        engine,
                        Stream.of(roots).map(name -> topology.node(name).guid()).toList(),
                        null));
    }

    static Stream<Named<Topology>> fabricsWithCycles() {
        return Stream.of(
                Named.of("ring", torus(List.of(7), 1)),
                Named.of("torus", torus(List.of(5, 4), 1)),
                Named.of("3D torus", torus(List.of(3, 3, 5), 2)),
                Named.of("dragonfly", dragonfly(7, 3, 2)));
    }
}
