package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RouteCheck;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.topology.IbnetdiscoverReader;
import io.rdmasim.formats.topology.TablesReader;
import io.rdmasim.formats.topology.TopologySpec;
import io.rdmasim.formats.topology.TopologyWriter;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.subnet.Routing;
import io.rdmasim.sim.subnet.SubnetPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of our engines against the tables that the real OpenSM makes for the same fabric. */
@Tag("slow")
class OpenSmRoutingTest {
    private static final List<Routing.Engine> ENGINES =
            List.of(Routing.Engine.MINHOP, Routing.Engine.UPDN, Routing.Engine.FTREE);

    @TempDir
    Path dir;

    @BeforeAll
    static void installed() throws IOException {
        ServedFabric.requirePrograms();
    }

    @Test
    void onTheRecordedFabric() {
        Path recorded = Product.shared("reference/opensm");
        Topology topology = IbnetdiscoverReader.read(TextFiles.read(recorded.resolve("ibnetdiscover.txt")), "recorded");
        for (Routing.Engine engine : ENGINES) {
            for (String dump : List.of("opensm-lfts-%s.dump", "dump_fts-%s.txt")) {
                RouteCheck ours = compare(topology, engine, List.of(), recorded.resolve(dump.formatted(engine)));
                int[] hops = ours.hopsTo(new PortRef(topology.node("spine00").id(), 0));
                assertThat(hops[topology.node("spine01").id()])
                        .isEqualTo(engine == Routing.Engine.MINHOP ? 2 : RouteCheck.UNREACHABLE);
            }
        }
    }

    @Test
    void onAFatTree() throws Exception {
        compareLive(TopologySpec.generate("fat-tree:8"), List.of());
    }

    @Test
    void onARealCluster() throws Exception {
        compareLive(
                IbnetdiscoverReader.read(TextFiles.read(Product.shared("topologies/qdr-144.txt")), "qdr-144"),
                List.of());
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void onIrregularFabricsWhereTheEnginesDiffer(long seed) throws Exception {
        Topology topology = irregular(new SplittableRandom(seed));
        Map<Routing.Engine, RouteCheck> ours =
                compareLive(topology, List.of(topology.switches().get(0).guid()));
        assertThat(ours.get(Routing.Engine.UPDN).pairsByHops())
                .isNotEqualTo(ours.get(Routing.Engine.MINHOP).pairsByHops());
        assertThat(ours.get(Routing.Engine.UPDN).creditLoop()).isEmpty();
    }

    /** A ring of 14 switches with 6 more cables at random, and 1 to 4 hosts on each. */
    private static Topology irregular(SplittableRandom random) {
        Topology topology = new Topology();
        int[] used = new int[14];
        IntFunction<PortRef> freePort = node -> new PortRef(node, ++used[node]);
        IntStream.range(0, used.length)
                .forEach(node -> topology.add("s" + node, "s" + node, Topology.Kind.SWITCH, 0x1000 + node, 16));
        for (int cable = 0; cable < used.length + 6; cable++) {
            int from = cable < used.length ? cable : random.nextInt(used.length);
            int to = (from + (cable < used.length ? 1 : random.nextInt(1, used.length))) % used.length;
            topology.connect(freePort.apply(from), freePort.apply(to), null);
        }
        for (int node = 0; node < used.length; node++) {
            for (int left = random.nextInt(1, 5); left > 0; left--) {
                int id = topology.nodes().size();
                topology.add("n" + id, "n" + id, Topology.Kind.HOST, 0x2000 + 16L * id, 1);
                topology.connect(freePort.apply(node), new PortRef(id, 1), null);
            }
        }
        return topology;
    }

    /** {@code roots} are for updn. */
    private Map<Routing.Engine, RouteCheck> compareLive(Topology topology, List<Long> roots) throws Exception {
        Files.writeString(dir.resolve("fabric.net"), TopologyWriter.ibnetdiscover(topology, Fabric.USUAL_RATE));
        Files.write(
                dir.resolve("roots"), roots.stream().map("0x%016x"::formatted).toList());
        Map<Routing.Engine, RouteCheck> ours = new EnumMap<>(Routing.Engine.class);
        try (ServedFabric fabric =
                new ServedFabric(dir, "duration: 10min\nfabric: {topology: fabric.net}\nsm: external")) {
            for (Routing.Engine engine : ENGINES) {
                List<Long> given = engine == Routing.Engine.UPDN ? roots : List.of();
                Process manager = fabric.opensm(
                        TopologyWriter.idOf(topology.hosts().get(0)),
                        engine.toString(),
                        "-o -D 0x43 -R " + engine + (given.isEmpty() ? "" : " -a roots"));
                assertThat(manager.waitFor(2, TimeUnit.MINUTES)).isTrue();
                Routing.Engine used = SubnetPlan.of(topology, new Routing(engine, given, null))
                        .engine();
                assertThat(fabric.log(engine.toString()))
                        .contains(used + " tables configured on all switches", "SUBNET UP");
                ours.put(engine, compare(topology, engine, given, dir.resolve(engine + "/opensm-lfts.dump")));
            }
        }
        return ours;
    }

    private static RouteCheck compare(Topology topology, Routing.Engine engine, List<Long> roots, Path dump) {
        Routing loaded = new Routing(
                Routing.Engine.FILE, List.of(), TablesReader.read(TextFiles.read(dump), dump.toString(), topology));
        RouteCheck theirs = new RouteCheck(topology, SubnetPlan.of(topology, loaded));
        RouteCheck ours = new RouteCheck(topology, SubnetPlan.of(topology, new Routing(engine, roots, null)));

        for (NodeSpec host : topology.hosts()) {
            for (PortRef port : topology.cabledPorts(host.id())) {
                assertThat(ours.hopsTo(port))
                        .as("%s: hops from each switch to %s", engine, topology.describe(port))
                        .isEqualTo(theirs.hopsTo(port));
            }
        }
        assertThat(ours.pathsBy(ours.busiestLink()))
                .as("%s: paths on the busiest link", engine)
                .isPositive()
                .isLessThanOrEqualTo(theirs.pathsBy(theirs.busiestLink()));
        return ours;
    }
}
