package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RouteCheck;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.formats.topology.TopologySpec;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.fabric.ForwardingTable;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.subnet.Routing;
import io.rdmasim.sim.subnet.SubnetPlan;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingTest {
    private static SubnetPlan plan(Topology topology, Routing.Engine engine, String... roots) {
        return SubnetPlan.of(
                topology,
                new Routing(
                        engine,
                        Stream.of(roots).map(name -> topology.node(name).guid()).toList(),
                        null));
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = RoutingTest.class.getResourceAsStream("/" + name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    @Test
    void aRingsPathsAreCountedAndItsLoopIsFound() {
        Topology ring = TopologySpec.generate("ring:5,hosts=2");
        RouteCheck check = new RouteCheck(ring, plan(ring, Routing.Engine.MINHOP));
        assertThat(check.pairsByHops()).isEqualTo(Map.of(2, 10L, 3, 40L, 4, 40L));
        assertThat(check.pathsBy(check.busiestLink()))
                .as("three pairs of switches cross each cable")
                .isEqualTo(3 * 4);
        assertThat(check.creditLoop()).map(PortRef::node).hasSize(5).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ring:7", "torus:5x4", "torus:3x3x5,hosts=2", "dragonfly:groups=7,switches=3,hosts=2"})
    void upDownReachesEveryoneWithoutALoopWhereMinHopHasOne(String formula) {
        Topology topology = TopologySpec.generate(formula);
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
        Topology tree = TopologySpec.generate("leaf-spine:leaves=2,spines=1,hosts=2");
        RouteCheck check = new RouteCheck(tree, plan(tree, Routing.Engine.UPDN, "leaf0", "leaf1"));
        assertThat(check.pairsByHops()).containsEntry(RouteCheck.UNREACHABLE, 8L);
        assertThat(check.unreachableExample()).isNotNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"fat-tree:4", "fat-tree:8", "leaf-spine:leaves=6,spines=4,hosts=4"})
    void underFtreeNoTwoFlowsOfAShiftShareALink(String formula) {
        Topology tree = TopologySpec.generate(formula);
        SubnetPlan plan = plan(tree, Routing.Engine.FTREE);
        int hosts = tree.hosts().size();
        for (int shift = 1; shift < hosts; shift++) {
            List<PortRef> exits = new ArrayList<>();
            for (int host = 0; host < hosts; host++) {
                int lid = plan.lidOf(new PortRef((host + shift) % hosts, 1));
                for (int at = tree.peerOf(new PortRef(host, 1)).node();
                        tree.node(at).isSwitch();
                        at = tree.peerOf(exits.get(exits.size() - 1)).node()) {
                    exits.add(new PortRef(at, plan.tableOf(at).portFor(lid)));
                }
            }
            assertThat(exits).as("shift " + shift).doesNotHaveDuplicates();
        }
    }

    @Test
    void ftreeGivesWayToMinHopWhenACableIsLost() {
        Rig rig = Rig.on(
                "topology: 'fat-tree:4'",
                "sm: {routing: ftree}\nfaults: [{at: 1s, do: port-down, links: 'leaf3:3', for: 1s}]");
        rig.run(5 * SECOND);
        assertThat(rig.events("h0", SubnetEvent.RoutingFallback.class))
                .isNotEmpty()
                .allMatch(event -> event.time() < 2010 * MILLISECOND);
    }

    @ParameterizedTest
    @ValueSource(strings = {"up", "cold"})
    void loadedTablesAreWrittenAsTheyAreWithTheirLids(String start) throws IOException {
        Rig rig = new Rig(new ScenarioText(
                "duration: 1s\nfabric: {topology: dump, start: " + start + "}\nsm: {tables: lfts}",
                resource("ibnetdiscover.txt"),
                resource("opensm-lfts-minhop.dump")));
        rig.finish();
        String at = "";
        List<MatchResult> lines = Pattern.compile("\\('(\\w+)'\\):|0x(\\w{4}) (\\d+) #")
                .matcher(resource("opensm-lfts-minhop.dump"))
                .results()
                .toList();
        for (MatchResult line : lines) {
            if (line.group(1) != null) {
                at = line.group(1);
            } else {
                assertThat(((Switch) rig.node(at)).portFor(Integer.parseInt(line.group(2), 16)))
                        .isEqualTo(Integer.parseInt(line.group(3)));
            }
        }
        assertThat(lines).hasSize(6 * 39);
    }

    @Test
    void tablesThatGoInCirclesCostAPacketAndNotTheRun() {
        Rig rig = new Rig("duration: 1s\nfabric: {topology: 'ring:3'}");
        Topology ring = rig.topology();
        ForwardingTable onward = new ForwardingTable(9);
        onward.set(9, 2);
        ring.switches().forEach(node -> ((Switch) rig.node(node.name())).startWith(onward, 9));
        Peer peer = new Peer(rig, "h1", QpType.UD);
        peer.connect(peer, step -> {});
        peer.post(SendRequest.datagram(1, peer.pd.createAh(AhAttributes.local(1, 9)), 17, Peer.QKEY));
        assertThat(rig.finish().count("packets.dropped.hop_limit")).isEqualTo(1);
    }
}
