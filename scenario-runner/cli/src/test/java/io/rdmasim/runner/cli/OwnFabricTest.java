package io.rdmasim.runner.cli;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.runner.cli.Cli.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.sim.fabric.Fabric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Users' topology files, through the commands. */
class OwnFabricTest {
    private static final String PTM = """
graph G {
  "idle" [function="host"]
  "a":"eth0" -- "leaf1":"swp1"; "a":"eth1" -- "leaf2":"swp1"
  "b":"eth0" -- "leaf1":"swp2"; "b":"eth1" -- "leaf2":"swp2"
}
""";

    /** Each has two machines with two adapters. The second column names them, and the third the second's second cable. */
    static Stream<Arguments> formats() {
        String link = "%s \"%s\" %s 1[  ] ==( 4X 53.125 Gbps Active/ LinkUp)==> %s %s %s[  ] \"%s\" ( )\n";
        return Stream.of(
                Arguments.of(PTM, "a b eth1", "b:eth1"),
                Arguments.of(
                        "Host;NIC;Switch;Port\na;ib0;s1;Ethernet0\na;ib1;s2;Ethernet0\nb;ib0;s1;Ethernet4\nb;ib1;s2;Ethernet4",
                        "a b ib1",
                        "s2:Ethernet4"),
                Arguments.of("SwitchName=s1 Nodes=n[1-2]\nSwitchName=s2 Nodes=n[1-2]", "n1 n2 hca1", "s2:2"),
                Arguments.of(
                        "4 2 4\n2 3\n0 2 25Gbps 1us 0\n0 3 25Gbps 2us 0\n1 2 25Gbps 1us 0\n1 3 25Gbps 3us 0",
                        "h0 h1 hca1",
                        "sw3:2"),
                Arguments.of(
                        "6 2 0 2 4 A100\n4 5\n0 4 400Gbps 1us 0\n1 5 400Gbps 1us 0\n2 4 400Gbps 1us 0\n3 5 400Gbps 1us 0",
                        "server0 server1 mlx5_1",
                        "sw5:2"),
                Arguments.of(
                        link.formatted("0x10", "a mlx5_0", 1, "0x100", 5, 1, "s1")
                                + link.formatted("0x11", "a mlx5_1", 2, "0x200", 6, 1, "s2")
                                + link.formatted("0x20", "b mlx5_0", 3, "0x100", 5, 2, "s1")
                                + link.formatted("0x21", "b mlx5_1", 4, "0x200", 6, 2, "s2"),
                        "a b mlx5_1",
                        "s2:2"));
    }

    @TempDir
    Path dir;

    @ParameterizedTest
    @MethodSource("formats")
    void eachFormatCarriesTrafficOnBothLinkLayersAndRunsAgainFromItsFolder(String text, String names, String cable)
            throws IOException {
        String[] name = names.split(" ", -1);
        for (String layer : List.of("infiniband", "roce")) {
            Path file = Files.writeString(dir.resolve("fabric"), text);
            Path run = Cli.run("""
duration: 2s
fabric: {topology: fabric, adapters: joined, link_layer: %s}
apps:
  - {app: server, hosts: %s, adapter: %4$s}
  - {app: client, hosts: %3$s, to: %2$s, adapter: %4$s, heartbeat: 100ms, qp: {timeout: 12}}
faults: [{at: 500ms, do: port-down, links: '%5$s'}]
expect: {connections.established: 1, connections.lost: 1}
""".formatted(layer, name[0], name[1], name[2], cable), dir.resolve(layer));
            Files.delete(file);
            assertThat(rdmasim("explain", run).out()).contains(cable);
            rdmasim("replay", run).expect(0);
        }
    }

    @Test
    void aRunSaysWhatWasAssumedUntilTheScenarioSettlesIt() throws IOException {
        Files.writeString(dir.resolve("fabric"), PTM.replace("}", "leaf1:swp9 -- leaf2:swp9 }"));
        Path scenario = Files.writeString(dir.resolve("s.yaml"), "duration: 1ms\nfabric: {topology: fabric}");
        assertThat(rdmasim("run", scenario, "--out", dir.resolve("run"))
                        .expect(0)
                        .err())
                .contains(
                        "guessed 2 switches (leaf1, leaf2) and 2 hosts (a, b)",
                        "several cables (a, b)",
                        "no rate",
                        "no latency");
        Files.writeString(
                scenario,
                "duration: 1ms\nfabric: {topology: fabric, switches: 'leaf*', adapters: separate, rate: 25G, timing: wire}");
        assertThat(rdmasim("validate", scenario).expect(0).err()).isEmpty();
        assertThat(rdmasim("validate", scenario, "--set", "faults=[{do: port-down, links: 'leaf1:swp3'}]")
                        .expect(2)
                        .err())
                .contains("leaf1:swp3 has no cable; did you mean");
    }

    @Test
    void linksKeepTheLatenciesOfTheirFileUnlessTheTimingSetsThemAll() throws IOException {
        Files.writeString(dir.resolve("fabric"), "3 1 2\n0\n0 1 100Gbps 2ms 0\n0 2 100Gbps 3ms 0");
        Path scenario = Files.writeString(dir.resolve("s.yaml"), """
duration: 100ms
fabric: {topology: fabric, link_layer: roce}
apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1}]
""");
        Fabric fabric = ScenarioFile.load(scenario, List.of()).scenario().fabric();
        assertThat(fabric.topology().cables()).map(fabric::latencyOf).containsExactly(2 * MILLISECOND, 3 * MILLISECOND);
        ScenarioFile coarse = ScenarioFile.load(scenario, List.of("fabric.timing=coarse"));
        assertThat(fabric.topology().cables())
                .map(coarse.scenario().fabric()::latencyOf)
                .containsOnly(MILLISECOND);
        assertThat(coarse.warnings()).anyMatch(warning -> warning.contains("replaces the latencies"));
    }

    @Test
    void topoPointsOutWhatIsWrongWithTheCabling() throws IOException {
        Path file = Files.writeString(dir.resolve("cables.csv"), """
Switch,Port,Host,NIC,Speed
s1,1,n1,ib0,4xHDR
s1,2,n1,ib1,4xHDR
s1,3,n2,ib0,1xHDR
s1,4,n2,ib1,4xEDR
s2,1,n3,ib0,4xHDR
,,n4,ib0,
""");
        assertThat(rdmasim("topo", file, "--switches", "s*", "--adapters", "joined")
                        .expect(0)
                        .out()
                        .lines())
                .contains(
                        "machines  4 (n1, n2, n3, n4)",
                        "slow      s1:4 to n2:ib1 is 4xEDR, where 4xHDR is usual",
                        "narrow    s1:3 to n2:ib0 is 1xHDR, where 4xHDR is usual",
                        "uncabled  1 (n4/hca0)",
                        "short     n3 has 1 of the 2 cables that most machines like it have",
                        "parts     2 that cannot reach each other:",
                        "parts       switches 1 (s2), hosts 1 (n3/ib0)");
        JsonNode json = rdmasim("topo", file, "--json").jsonLines().get(0);
        assertThat(json.at("/narrow_links/0/link").asText()).isEqualTo("s1:3");
        assertThat(json.get("cut_off").toString()).isEqualTo("[[\"s2\",\"n3\"]]");
        assertThat(json.at("/port_numbers/n1:ib1").asInt()).isEqualTo(2);
        assertThat(rdmasim("topo", "fat-tree:4").expect(0).out())
                .doesNotContain("slow", "uncabled", "short", "parts", "assumed");
    }
}
