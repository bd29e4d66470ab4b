package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.PortState;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SubnetManagerTest {
    private static Rig fabric(String topology, String start, String more) throws IOException {
        String yaml = "duration: 60s\nfabric: {topology: '" + topology + "', start: " + start + "}\n" + more;
        try (InputStream dump = SubnetManagerTest.class.getResourceAsStream("/ibnetdiscover.txt")) {
            return new Rig(new ScenarioText(yaml, new String(dump.readAllBytes(), UTF_8)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"star:3", "fat-tree:4", "fat-tree:8", "leaf-spine:leaves=3,spines=2,hosts=5", "dump.txt"})
    void aColdStartEndsWithTheTablesOfStartUp(String topology) throws IOException {
        // Jitter changes the order of the answers, and must not change what is made of them.
        Rig cold = fabric(topology, "cold", "faults: [{do: latency, switches: all, jitter: 50us}]");
        assertThat(ports(cold).map(Port::state)).containsOnly(PortState.INITIALIZE);
        cold.run(5 * SECOND);
        assertThat(ports(cold).map(Port::state)).containsOnly(PortState.ACTIVE);
        assertThat(configuration(cold)).isEqualTo(configuration(fabric(topology, "up", "")));
        assertThat(cold.resultSoFar().measure("sm.subnet_up_s")).isBetween(1e-5, 5.0);
    }

    @Test
    void everyRouteIsAsShortAsTheRealOpenSms() throws IOException {
        Rig rig = fabric("dump.txt", "up", "");
        Map<String, Map<Long, Integer>> theirs = new HashMap<>();
        try (InputStream in = getClass().getResourceAsStream("/opensm-lfts-minhop.dump")) {
            Matcher line = Pattern.compile("\\('(\\w+)'\\):|0x\\w{4} (\\d+) # .* portguid 0x(\\w+)")
                    .matcher(new String(in.readAllBytes(), UTF_8));
            for (Map<Long, Integer> table = null; line.find(); ) {
                if (line.group(1) != null) {
                    table = theirs.computeIfAbsent(line.group(1), name -> new HashMap<>());
                } else {
                    table.put(Long.parseLong(line.group(3), 16), Integer.parseInt(line.group(2)));
                }
            }
        }
        assertThat(theirs).hasSize(6);
        for (String from : theirs.keySet()) {
            hostPorts(rig)
                    .forEach(to -> assertThat(route(rig, from, at -> ((Switch) rig.node(at)).portFor(to.lid())))
                            .hasSameSizeAs(route(rig, from, at -> theirs.get(at).get(to.guid()))));
        }
    }

    @Test
    void aFatTreesUplinksCarryEqualShares() throws IOException {
        Rig rig = fabric("fat-tree:8", "up", "");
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
    void aTrapMovesOnlyTheRoutesOfALostCableAndItsReturnRestoresThem() throws IOException {
        Rig rig = fabric(
                "leaf-spine:leaves=3,spines=2,hosts=4",
                "up",
                "faults: [{at: 1s, do: port-down, links: 'leaf1:5', for: 1s}]");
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
    void aCableComesBackThroughTrainingAndTheManager() throws IOException {
        Rig rig = fabric("star:3", "up", "faults: [{at: 1s, do: port-down, hosts: h1, for: 2s}]");
        rig.finish();
        assertThat(rig.events("h1", FabricEvent.PortStateChanged.class))
                .map(event -> event.time() / MILLISECOND + " " + event.state())
                .containsExactly("1000 DOWN", "4000 INITIALIZE", "4000 ARMED", "4000 ACTIVE");
    }

    @Test
    void aTrapIsRepeatedUntilItIsRepressed() throws IOException {
        Rig rig = fabric(
                "star:3",
                "up",
                "faults: [{at: 1s, do: port-down, hosts: h1}, {at: 1s, do: loss, hosts: h0, rate: 1, for: 2500ms}]");
        rig.finish();
        assertThat(rig.events("h0", SubnetEvent.Trap.class))
                .map(event -> event.time() / SECOND)
                .containsExactly(4L);
    }

    @Test
    void aLightSweepFindsAChangeBeforeItsTrapIsRepeated() throws IOException {
        Rig rig = fabric(
                "star:3",
                "up",
                "faults: [{at: 9500ms, do: port-down, hosts: h1}, {at: 9s, do: loss, hosts: h0, rate: 1, for: 900ms}]");
        rig.runUntil(10_100 * MILLISECOND);
        assertThat(rig.events("h0", SubnetEvent.Trap.class)).isEmpty();
        assertThat(rig.events("h0", SubnetEvent.Sweep.class))
                .map(SubnetEvent.Sweep::lids)
                .as("LIDs found")
                .containsExactly(3);
    }

    @Test
    void lidsSurviveCrashesOfAHostAndOfTheManager() throws IOException {
        Rig rig = fabric(
                "fat-tree:4",
                "up",
                "faults: [{at: 1s, do: crash, hosts: h0, for: 3s}, {at: 2s, do: crash, hosts: h5, for: 8s}]");
        Map<String, List<Integer>> before = configuration(rig);
        rig.runUntil(3 * SECOND);
        assertThat(rig.node("h5").port(1).lid()).isEqualTo(Lid.NONE);
        rig.finish();
        assertThat(ports(rig).map(Port::state)).containsOnly(PortState.ACTIVE);
        assertThat(configuration(rig)).isEqualTo(before);
    }

    @Test
    void aColdStartGetsThroughHeavyLoss() throws IOException {
        Rig rig = fabric("fat-tree:4", "cold", "faults: [{do: loss, switches: all, rate: 0.1, for: 20s}]");
        rig.finish();
        assertThat(rig.events("h0", SubnetEvent.Sweep.class))
                .map(SubnetEvent.Sweep::failedSmps)
                .as("failed SMPs")
                .anyMatch(failed -> failed > 0)
                .endsWith(0);
        assertThat(ports(rig).map(Port::state)).containsOnly(PortState.ACTIVE);
    }

    /** The ports by which a packet leaves each switch, until it reaches a host. */
    private static List<String> route(Rig rig, String from, ToIntFunction<String> table) {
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
    private static Map<String, List<Integer>> configuration(Rig rig) {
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

    private static Stream<Port> ports(Rig rig) {
        return portsOf(rig, rig.topology().nodes());
    }

    private static Stream<Port> hostPorts(Rig rig) {
        return portsOf(rig, rig.topology().hosts());
    }

    private static Stream<Port> portsOf(Rig rig, List<Topology.NodeSpec> nodes) {
        return nodes.stream()
                .flatMap(node -> rig.topology().cabledPorts(node.id()).stream()
                        .map(port -> rig.node(node.name()).port(port.port())));
    }
}
