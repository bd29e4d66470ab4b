package io.rdmasim.sim.subnet;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.fatTree;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.rig.Parts.COLD;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.star;
import static io.rdmasim.sim.rig.Parts.switchesOf;
import static io.rdmasim.sim.rig.Subnets.configuration;
import static io.rdmasim.sim.rig.Subnets.hostPorts;
import static io.rdmasim.sim.rig.Subnets.ports;
import static io.rdmasim.sim.rig.Subnets.route;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.fault.LatencyFault;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.PortState;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SubnetManagerTest {

    private static Rig fabric(Topology topology, Part... parts) {
        return new Rig(topology, duration(60 * SECOND), all(parts));
    }

    @ParameterizedTest
    @MethodSource("fabrics")
    void aColdStartEndsWithTheTablesOfStartUp(Topology topology) {
        // Jitter changes the order of the answers, and must not change what is made of them.
        Rig cold = fabric(
                topology,
                COLD,
                fault(LatencyFault.class).on(switchesOf(topology)).with(LatencyFault::jitter, 50 * MICROSECOND));
        assertThat(ports(cold).map(Port::state)).containsOnly(PortState.INITIALIZE);
        cold.run(5 * SECOND);
        assertThat(ports(cold).map(Port::state)).containsOnly(PortState.ACTIVE);
        assertThat(configuration(cold)).isEqualTo(configuration(fabric(topology)));
        assertThat(cold.resultSoFar().measure("sm.subnet_up_s")).isBetween(1e-5, 5.0);
    }

    @Test
    void aFatTreesUplinksCarryEqualShares() {
        Rig rig = fabric(fatTree(8));
        Map<String, Long> load = IntStream.range(0, 32)
                .boxed()
                .flatMap(leaf -> hostPorts(rig)
                        .flatMap(to ->
                                route(rig, "leaf" + leaf, at -> ((Switch) rig.node(at)).portFor(to.lid())).stream()))
                .filter(exit -> exit.matches("spine\\d+:[5-8]"))
                .collect(Collectors.groupingBy(exit -> exit, Collectors.counting()));
        assertThat(load).hasSize(32 * 4);
        assertThat(Set.copyOf(load.values())).hasSize(1);
    }

    @Test
    void aTrapMovesOnlyTheRoutesOfALostCableAndItsReturnRestoresThem() {
        Rig rig = fabric(
                leafSpine(3, 2, 4), portDown().onCable("leaf1", 5).at(SECOND).lasting(SECOND));
        Map<String, List<Integer>> before = configuration(rig);
        List<Port> targets = hostPorts(rig).toList();
        Function<Port, List<String>> fromLeaf0 =
                to -> route(rig, "leaf0", at -> ((Switch) rig.node(at)).portFor(to.lid()));
        List<List<String>> routes = targets.stream().map(fromLeaf0).toList();
        rig.runUntil(1100 * MILLISECOND);
        for (int i = 0; i < targets.size(); i++) {
            List<String> now = fromLeaf0.apply(targets.get(i));
            assertThat(now).doesNotContain("spine0:2");
            assertThat(now.equals(routes.get(i))).isEqualTo(!routes.get(i).contains("spine0:2"));
        }
        rig.runUntil(4 * SECOND);
        assertThat(ports(rig).map(Port::state)).containsOnly(PortState.ACTIVE);
        assertThat(configuration(rig)).isEqualTo(before);
    }

    @Test
    void aCableComesBackThroughTrainingAndTheManager() {
        Rig rig = fabric(star(3), portDown().on("h1").at(SECOND).lasting(2 * SECOND));
        rig.finish();
        assertThat(rig.events("h1", FabricEvent.PortStateChanged.class))
                .map(event -> event.time() / MILLISECOND + " " + event.state())
                .containsExactly("1000 DOWN", "4000 INITIALIZE", "4000 ARMED", "4000 ACTIVE");
    }

    @Test
    void aTrapIsRepeatedUntilItIsRepressed() {
        Rig rig = fabric(
                star(3),
                portDown().on("h1").at(SECOND),
                loss(1).on("h0").at(SECOND).lasting(2500 * MILLISECOND));
        rig.finish();
        assertThat(rig.events("h0", SubnetEvent.Trap.class))
                .map(event -> event.time() / SECOND)
                .containsExactly(4L);
    }

    @Test
    void aLightSweepFindsAChangeBeforeItsTrapIsRepeated() {
        Rig rig = fabric(
                star(3),
                portDown().on("h1").at(9500 * MILLISECOND),
                loss(1).on("h0").at(9 * SECOND).lasting(900 * MILLISECOND));
        rig.runUntil(10_100 * MILLISECOND);
        assertThat(rig.events("h0", SubnetEvent.Trap.class)).isEmpty();
        assertThat(rig.events("h0", SubnetEvent.Sweep.class))
                .map(SubnetEvent.Sweep::lids)
                .as("LIDs found")
                .containsExactly(3);
    }

    @Test
    void lidsSurviveCrashesOfAHostAndOfTheManager() {
        Rig rig = fabric(
                fatTree(4),
                crash().on("h0").at(SECOND).lasting(3 * SECOND),
                crash().on("h5").at(2 * SECOND).lasting(8 * SECOND));
        Map<String, List<Integer>> before = configuration(rig);
        rig.runUntil(3 * SECOND);
        assertThat(rig.node("h5").port(1).lid()).isEqualTo(Lid.NONE);
        rig.finish();
        assertThat(ports(rig).map(Port::state)).containsOnly(PortState.ACTIVE);
        assertThat(configuration(rig)).isEqualTo(before);
    }

    @Test
    void aColdStartGetsThroughHeavyLoss() {
        Topology tree = fatTree(4);
        Rig rig = fabric(tree, COLD, loss(0.1).on(switchesOf(tree)).lasting(20 * SECOND));
        rig.finish();
        assertThat(rig.events("h0", SubnetEvent.Sweep.class))
                .map(SubnetEvent.Sweep::failedSmps)
                .as("failed SMPs")
                .anyMatch(failed -> failed > 0)
                .endsWith(0);
        assertThat(ports(rig).map(Port::state)).containsOnly(PortState.ACTIVE);
    }

    static Stream<Named<Topology>> fabrics() {
        return Stream.of(
                Named.of("star", star(3)),
                Named.of("small fat tree", fatTree(4)),
                Named.of("fat tree", fatTree(8)),
                Named.of("leaves and spines", leafSpine(3, 2, 5)));
    }
}
