package io.rdmasim.formats.topology;

import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.reader.CsvReader;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.wire.LinkRate;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CableListWriterTest {
    private static final List<String> AWKWARD = List.of(
            "=SUM(A1)",
            "'=x",
            "+1",
            "-E1",
            "@cmd",
            "a,b;c",
            "say \"hi\"",
            "ends in \\",
            "\\N",
            "<b>",
            "#1",
            "graph",
            "oob-leaf",
            "Total",
            "n\u00f6de",
            "7",
            "Leaf Switch 1",
            "x:y",
            "Aggregation Node");

    @Property(tries = 150, seed = "17")
    void bothFormsReadBackAsTheSameFabric(@ForAll long seed) throws IOException {
        assertReadsBack(TopologyFile.of(randomTopology(new Random(seed))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rails:machines=2,rails=11,spines=0", "star:2,ports=2", "torus:2x2"})
    void soDoFormulas(String formula) throws IOException {
        assertReadsBack(TopologyFile.of(TopologySpec.generate(formula)));
    }

    @Test
    void soDoMachinesWhosePortsBecameAdapters() throws IOException {
        assertReadsBack(
                Read.joined("graph { n:eth1 -- a:swp3 [speed=\"25G\"]; n:2 -- b:0; m -- b; lone [function=host] }")
                        .file());
    }

    @Test
    void soDoNamesThatLookLikePlaceholders() throws IOException {
        assertReadsBack(Read.of("graph { sw:\"n/a\" -- spare:none }").file());
    }

    @Test
    void noCellIsAFormula() throws IOException {
        String text = csv(Read.of("graph { sw -- {\"=1+1\" \"-A1\" \"@x\" \"+a,\\\"b\\\"\"} }")
                .file());
        assertThat(CsvReader.builder().ofCsvRecord(text).stream().flatMap(row -> row.getFields().stream()))
                .contains("'=1+1", "'-A1", "'@x", "'+a,\"b\"")
                .noneMatch(cell -> cell.matches("[-=+@].*"));
    }

    private static void assertReadsBack(TopologyFile file) throws IOException {
        for (String text : List.of(CableListWriter.dot(file), csv(file))) {
            Read back = Read.of(text);
            assertThat(facts(back.topology())).as(text).isEqualTo(facts(file.topology()));
            assertThat(back.cables()).isEqualTo(new Read(file).cables());
            assertThat(back.file().assumptions())
                    .map(TopologyFile.Assumption::key)
                    .isSubsetOf("rate", "timing");
        }
    }

    private static List<Object> facts(Topology topology) {
        return List.of(
                topology.nodes(),
                topology.cables(),
                topology.machines(),
                topology.lids(),
                topology.portNames(),
                topology.cables().stream()
                        .flatMap(cable -> Stream.of(cable.a(), cable.b()))
                        .map(topology::portGuid)
                        .toList());
    }

    private static String csv(TopologyFile file) throws IOException {
        StringWriter text = new StringWriter();
        CableListWriter.csv(file, text);
        return text.toString();
    }

    /** Makes a fabric with awkward names, loose nodes, parallel cables and loops. */
    private static Topology randomTopology(Random random) {
        List<String> descriptions = random.ints(2 + random.nextInt(8), 0, AWKWARD.size())
                .mapToObj(AWKWARD::get)
                .toList();
        List<Long> guids = random.longs(descriptions.size()).boxed().toList();
        List<String> names = NodeNames.of(descriptions, guids);
        Topology topology = new Topology();
        List<PortRef> free = new ArrayList<>();
        for (int id = 0; id < names.size(); id++) {
            Topology.Kind kind = random.nextBoolean()
                    ? Topology.Kind.SWITCH
                    : descriptions.get(id).startsWith("Aggr") ? Topology.Kind.AGGREGATION_NODE : Topology.Kind.HOST;
            int ports = topology.add(names.get(id), descriptions.get(id), kind, guids.get(id), 1 + random.nextInt(5))
                    .portCount();
            for (int port = 1; port <= ports; port++) {
                free.add(new PortRef(id, port));
            }
            if (kind == Topology.Kind.SWITCH && random.nextBoolean()) {
                topology.setLid(new PortRef(id, 0), 100 + id);
            }
        }
        Collections.shuffle(free, random);
        for (int at = 0; at < free.size() * 2 / 3; at += 2) {
            LinkRate rate = random.nextBoolean()
                    ? null
                    : Units.rate(
                            List.of("1xFDR", "12xQDR", "25G", "2.5G", "4xEDR").get(random.nextInt(5)));
            topology.connect(
                    free.get(at), free.get(at + 1), rate, random.nextBoolean() ? 0 : 1 + random.nextInt(5_000_000));
            decorate(topology, free.get(at), random);
        }
        return topology;
    }

    private static void decorate(Topology topology, PortRef port, Random random) {
        if (random.nextBoolean()) {
            topology.setPortName(port, List.of("swp", "1/", "-x", "30").get(random.nextInt(4)) + (9 - port.port()));
        }
        if (!topology.node(port.node()).isSwitch() && random.nextBoolean()) {
            topology.setPortGuid(port, random.nextLong());
            topology.setLid(port, 1 + random.nextInt(99));
        }
    }
}
