package io.rdmasim.formats.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.PortRef;
import io.rdmasim.sim.scenario.Scenario;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One fabric, in the forms that people have it in. */
class DumpFormsTest {
    private static String resource(String name) throws IOException {
        try (InputStream in = DumpFormsTest.class.getResourceAsStream("/" + name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private static List<String> facts(String text) {
        Topology topology = IbnetdiscoverReader.read(text, "dump");
        return topology.nodes().stream()
                .flatMap(node -> topology.cabledPorts(node.id()).stream()
                        .map(port -> "%s %s %x %x lid %s to %s at %s"
                                .formatted(
                                        topology.describe(port),
                                        node.description(),
                                        node.guid(),
                                        topology.portGuid(port),
                                        topology.lids().get(node.isSwitch() ? new PortRef(node.id(), 0) : port),
                                        topology.describe(topology.peerOf(port)),
                                        topology.cableAt(port).rate())))
                .sorted()
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "4xEDR, 1xEDR, 1xEDR",
        "1xEDR, 4xEDR, 1xEDR",
        "4xEDR, 4xQDR, 4xQDR",
        "4xSDR, 1xEDR, 4xSDR",
    })
    void aLinkWhoseEndsDisagreeRunsAtTheSlowerRateWithAWarning(String atSwitch, String atHost, String slower) {
        for (String text : bothForms(atSwitch, atHost)) {
            List<String> warnings = new ArrayList<>();
            assertThat(IbnetdiscoverReader.read(text, "dump", warnings::add).cables())
                    .singleElement()
                    .satisfies(cable -> assertThat(cable.rate()).hasToString(slower));
            assertThat(warnings)
                    .singleElement()
                    .asString()
                    .matches("dump:2: .* on line 4; .*|dump:4: .* on line 2; .*")
                    .contains("leaf:1", "n1:1", atSwitch, atHost)
                    .endsWith("it runs at " + slower);
        }
    }

    @ParameterizedTest
    @CsvSource({"4x???, 1xEDR", "1xEDR, 4x???", "1xEDR, 1xEDR"})
    void aRateThatOnlyOneEndKnowsIsTheLinks(String atSwitch, String atHost) {
        for (String text : bothForms(atSwitch, atHost)) {
            List<String> warnings = new ArrayList<>();
            assertThat(IbnetdiscoverReader.read(text, "dump", warnings::add).cables())
                    .singleElement()
                    .satisfies(cable -> assertThat(cable.rate()).hasToString("1xEDR"));
            assertThat(warnings).isEmpty();
        }
    }

    /** One cable, with its ends on lines 2 and 4: as plain output, and as that of {@code -p}. */
    private static List<String> bothForms(String atSwitch, String atHost) {
        String plain = """
                Switch 4 "S-0002c90300000100" # "leaf" base port 0 lid 1 lmc 0
                [1] "H-0002c90300000010"[1](2c90300000011) # "n1 HCA-1" lid 2 %s
                Ca 1 "H-0002c90300000010" # "n1 HCA-1"
                [1](2c90300000011) "S-0002c90300000100"[1] # lid 2 lmc 0 "leaf" lid 1 %s
                """.formatted(atSwitch, atHost);
        String ports = """
                $ ibnetdiscover -p
                SW 1 1 0x0002c90300000100 %s - CA 2 1 0x0002c90300000011 ( 'leaf' - 'n1 HCA-1' )

                CA 2 1 0x0002c90300000011 %s - SW 1 1 0x0002c90300000100 ( 'n1 HCA-1' - 'leaf' )
                """.formatted(atSwitch.replace("x", "x "), atHost.replace("x", "x "));
        return List.of(plain, ports);
    }

    @Test
    void thePortListATerminalCaptureAndOurOwnOutputSayWhatThePlainFormDoes() throws IOException {
        String plain = resource("ibnetdiscover.txt");
        assertThat(facts(plain))
                .hasSize(96)
                .contains("node00016:1 node00016 HCA-1 2c90300000100 2c90300000101 lid 3 to leaf03:4 at 4xEDR");
        assertThat(facts(resource("ibnetdiscover-p.txt"))).isEqualTo(facts(plain));
        assertThat(facts("Last login: today\n\u001b[01;32m[root@sm ~]#\u001b[0m ibnetdiscover\n"
                        + plain.replace("\t", "") + "[root@sm ~]# "))
                .isEqualTo(facts(plain));
        assertThat(facts(TopologyWriter.ibnetdiscover(IbnetdiscoverReader.read(plain, "dump"), Fabric.USUAL_RATE)))
                .isEqualTo(facts(plain));
    }

    @Test
    void theGroupedFormHasChassisAndTheirOuterPorts() {
        assertThat(facts("""
                Chassis 1 (guid 0x8f104004029f0)
                Hostname: director

                # Line Nodes
                switchguid=0x8f104003f1bb6(8f104003f1bb6)\t# ISR9096 Line 1 Chip 1
                Switch\t24 "S-0008f104003f1bb6"\t\t# "line board" base port 0 lid 4 lmc 0
                [13][ext 6]\t"H-0008f10403961354"[1](8f10403961355) \t\t# "n1 HCA-1" lid 7 4xSDR

                Non-Chassis Nodes

                Ca\t2 "H-0008f10403961354"\t\t# "n1 HCA-1"
                [1](8f10403961355) \t"S-0008f104003f1bb6"[13][ext 6]\t\t# lid 7 lmc 0 "line board" lid 4 4xSDR
                """))
                .containsExactly(
                        "line:13 line board 8f104003f1bb6 8f104003f1bb6 lid 4 to n1:1 at 4xSDR",
                        "n1:1 n1 HCA-1 8f10403961354 8f10403961355 lid 7 to line:13 at 4xSDR");
    }

    @Test
    void ibsimsShortFormMayGiveGuidsAndRatesItsOwnWay() {
        assertThat(facts("""
                switchguid=0x500
                Switch 8 "sw"
                [1] "a" [1]  w=2 s=4 e=4
                [2] "b"[2]   # 4x???
                caguid=0x600
                Hca 1 "a"
                caguid=0x700
                Hca 2 "b"
                """))
                .contains("a:1 a 600 601 lid null to sw:1 at 4xHDR", "b:2 b 700 702 lid null to sw:2 at null");
    }

    /** Each is line 3 of a port list that is otherwise good. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SW 1 2 0x10 4x EDR - CA 3 1 0x31 ( 'sw' - 'ghost' ) | the peer "ghost (0x0000000000000030)" is not defined
            SW 1 2 0x10 4x EDR - CA 2 1 0x21 ( 'sw' - 'a' )     | a:1 is cabled to sw:2 here, but to sw:1 on line 1
            SW 1 2 0x10 4x EDR - CA 2 1 0x21 ( 'sw' - 'a        | expected a line of ibnetdiscover -p
            """)
    void aBadLineOfAPortListIsNamed(String line, String cause) {
        String text =
                "CA 2 1 0x21 4x EDR - SW 1 1 0x10 ( 'a' - 'sw' )\nSW 1 1 0x10 4x EDR - CA 2 1 0x21 ( 'sw' - 'a' )\n"
                        + line;
        assertThatThrownBy(() -> IbnetdiscoverReader.read(text, "dump"))
                .hasMessageStartingWith("dump:3: ")
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Unicast lids [0-9] of switch Lid 1 guid 0x99 (x):  | lfts:2: the topology has no switch with the GUID 0x99
            0x0001 007                                         | lfts:2: leaf0 has no port 7
            0x0001 port                                        | lfts:2: expected a LID and a port
            0x0001 001                                         | lfts: neither it nor the topology says which port has which LID
            """)
    void soIsOneOfATable(String line, String cause) {
        Topology star = TopologySpec.generate("star:2");
        String text = "Unicast lids [0-9] of switch Lid 1 guid 0x%x (leaf0):\n"
                        .formatted(star.node("leaf0").guid())
                + line;
        assertThatThrownBy(() -> TablesReader.read(text, "lfts", star)).hasMessageStartingWith(cause);
    }

    @Test
    void tablesInPlaceOfATopologyAreNamedAsSuch() {
        assertThatThrownBy(() -> IbnetdiscoverReader.read("Unicast lids [0-9] of switch Lid 1 guid 0x1 (x):", "dump"))
                .hasMessageContaining("give it as --tables");
    }

    @Test
    void aMachineIsAllItsAdapters() {
        String dump =
                "Switch 4 \"s\"\n[1] \"a\"[1]\n[2] \"b\"[1]\n[3] \"c\"[1]\nCa 1 \"a\" # \"n1 mlx5_0\"\nCa 1 \"b\" # \"n10 mlx5_0\"\nCa 1 \"c\" # \"n1 mlx5_1\"\n";
        Scenario scenario = ScenarioFile.of(new ScenarioText(
                        "duration: 1s\nfabric: {topology: dump}\nfaults: [{do: crash, hosts: 'machine:n1'}]", dump))
                .scenario();
        assertThat(scenario.faults().get(0).targets())
                .map(target -> scenario.topology().node(target.node()).name())
                .containsExactly("n1_mlx5_0", "n1_mlx5_1");
    }
}
