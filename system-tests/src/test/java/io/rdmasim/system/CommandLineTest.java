package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.scenario.ScenarioFile;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
    private static final String SMALL = "scenarios/small-storm.yaml";

    @TempDir
    Path dir;

    @Test
    void theCheckoutsLauncherRunsWhatWasJustBuiltWithoutBuildingAgain() throws Exception {
        Product.Result result = Product.command(Product.CHECKOUT.resolve("rdmasim"), "--version")
                .expect(0);
        assertThat(result.out()).matches("rdmasim \\d+\\.\\d+\\.\\d+ .*\\n");
        assertThat(result.err()).doesNotContain("building");
    }

    @Test
    void aRunsFolderRepeatsTheRunAndHoldsItsEvents() throws Exception {
        Path first = dir.resolve("with space");
        JsonNode summary = Product.run(SMALL, first, "--seed", 7, "--set", "apps.client.reconnect.delay=300ms");
        assertThat(summary.fieldNames())
                .toIterable()
                .startsWith(
                        "format",
                        "run_id",
                        "seed",
                        "digest",
                        "passed",
                        "simulated_s",
                        "wall_s",
                        "metrics",
                        "expectations",
                        "findings");
        Product.assertSameResult(summary, Product.run(first.resolve("scenario.yaml"), dir.resolve("again")));

        assertThat(rdmasim("events", first, "--type", "connection.lost")
                        .expect(0)
                        .out()
                        .lines())
                .hasSize(summary.at("/metrics/connections.lost").asInt());
        assertThat(rdmasim(
                                "events", first, "--node", "h3", "--type", "fault.*", "--from", "13s", "--until", "13s",
                                "--json")
                        .expect(0)
                        .out())
                .isEqualToIgnoringNewLines(
                        "{\"time_ns\":13000000000,\"node\":\"h3\",\"type\":\"fault.begin\",\"fault\":5,\"do\":\"crash\"}");
        assertThat(rdmasim("run", SMALL, "--out", first).expect(2).err()).contains("already holds summary.json");
    }

    @Test
    void aTracedHostsEventsReadLikeTheKernels() throws Exception {
        String printed = rdmasim("run", "scenarios/tools.yaml", "--out", dir, "--trace", "h1")
                .expect(0)
                .out();
        assertThat(printed).contains("h1: ping data: rdma-ping-0: ABCDEFGHIJ", "10 iters in");
        assertThat(rdmasim("events", dir, "--node", "h1", "--type", "icm_*", "--kernel")
                        .expect(0)
                        .out()
                        .lines())
                .isNotEmpty()
                .allMatch(line -> line.matches("\\d+\\.\\d{6}: icm_\\w+: local_id=\\d+ remote_id=\\d+ .*"));
        assertThat(rdmasim("events", dir, "--node", "h2", "--type", "icm_*")
                        .expect(0)
                        .out())
                .isEmpty();
    }

    @Test
    void aRunsFolderOfFormatOneStillOpens() throws Exception {
        Path stored = Product.CHECKOUT.resolve("system-tests/src/test/resources/release-0.1.0/infiniband");
        int established = Json.read(stored.resolve("summary.json"))
                .at("/metrics/connections.established")
                .asInt();
        assertThat(rdmasim("events", stored, "--type", "connection.established")
                        .expect(0)
                        .out()
                        .lines())
                .isNotEmpty()
                .hasSize(established);
        rdmasim("validate", stored.resolve("scenario.yaml")).expect(0);
    }

    @Test
    void aFailedExpectationGivesStatusOneAndIsNamed() throws Exception {
        Product.Result result = rdmasim("run", SMALL, "--out", dir, "--set", "expect.connections.up=< 5")
                .expect(1);
        assertThat(result.out()).contains("connections.up is 72, expected < 5");
        assertThat(Json.read(dir.resolve("summary.json")).required("passed").asBoolean())
                .isFalse();
    }

    @Test
    void aBadScenarioGivesFileLineAndCauseAndWritesNothing() throws Exception {
        Path file = Files.writeString(
                dir.resolve("bad.yaml"), "duration: 1s\nfabric:\n  topology: star:4\n  timming: coarse\n");
        String message = "error: " + file + ":4: fabric.timming: unknown key; did you mean 'timing'?\n";
        assertThat(rdmasim("validate", file).expect(2).err()).isEqualTo(message);
        assertThat(rdmasim("run", file, "--out", dir.resolve("out")).expect(2).err())
                .isEqualTo(message);
        assertThat(dir.resolve("out")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run nothing.yaml                                      | nothing.yaml: no such file
            run scenarios/small-storm.yaml --threads 0            | --threads: must be from 1
            run scenarios/small-storm.yaml --cluster --kafka a:1  | cannot go with --kafka
            run scenarios/small-storm.yaml --kafka nowhere        | expected HOST:PORT
            run scenarios/small-storm.yaml --sed 3                | Unknown option
            run scenarios/small-storm.yaml --set sm=external      | run this scenario with 'rdmasim ibsim'
            topo ring:5 --roots leaf0                             | needs --routing updn or ftree
            topo fat-tree:3                                       | even number
            topo README.md                                        | not the output of ibnetdiscover
            """)
    void badUsageGivesStatusTwo(String arguments, String cause) throws Exception {
        assertThat(rdmasim((Object[]) arguments.split(" ", -1)).expect(2).err()).contains(cause);
    }

    @Test
    void anExcerptIsRefusedAtTheLineOfItsMissingPeer() throws Exception {
        assertThat(rdmasim("topo", Product.shared("topologies/excerpt-ports.txt"))
                        .expect(2)
                        .err())
                .contains("excerpt-ports.txt:6: the peer \"ib-i1l2s01", "is not defined");
    }

    @Test
    void aClustersOwnTablesAreCheckedAndRunAndKeptWithTheRun() throws Exception {
        Path ports = Product.shared("topologies/plafrim-ports.txt");
        Path tables = Product.shared("topologies/plafrim-ibroutes.txt");
        assertThat(rdmasim("topo", ports, "--tables", tables).expect(0).out())
                .contains("routing   file", "pairs     0 unreachable");
        Path scenario = Files.writeString(dir.resolve("own.yaml"), """
                duration: 1s
                fabric: {topology: '%s', start: cold}
                sm: {tables: '%s'}
                apps: [{app: write-bw, hosts: all, pattern: permutation, bytes: 100KB}]
                expect: {apps.write-bw.verified_bytes: 12500000}
                """.formatted(ports, tables));
        Product.assertSameResult(
                Product.run(scenario, dir.resolve("first")),
                Product.run(dir.resolve("first/scenario.yaml"), dir.resolve("again")));
    }

    @Test
    void seleneComesUpFromColdAndRunsAStorm() throws Exception {
        Path scenario = Files.writeString(
                dir.resolve("selene.yaml"), """
                duration: 22s
                fabric: {topology: '%s', start: cold, timing: coarse}
                sm: {routing: updn}
                apps:
                  - {app: server, hosts: 'index:100-163'}
                  - {app: client, hosts: 'index:200-3599', to: 'index:100-163', fanout: 2, start: 11s, reconnect: {jitter: 0.2}}
                faults: [{at: 13s, do: restart, hosts: 'index:100-163', for: 1s}]
                expect: {connections.up: 6800, connections.lost: 6800}
                """.formatted(Product.shared("topologies/selene-compute.txt")));
        JsonNode metrics = Product.run(scenario, dir.resolve("out")).get("metrics");
        assertThat(metrics.get("fabric.hosts").asInt()).isEqualTo(4341);
        assertThat(metrics.get("sm.subnet_up_s").asDouble()).isBetween(9.0, 10.0);
    }

    @Test
    void topoNamesACreditLoopAndWritesWhatGraphvizReads() throws Exception {
        assertThat(rdmasim("topo", "ring:5", "--routing", "minhop").expect(0).out())
                .contains("a credit loop through leaf");
        assertThat(rdmasim("topo", "ring:5", "--routing", "updn", "--json")
                        .expect(0)
                        .out())
                .containsPattern("\"credit_loop\" ?: \\[ ?]");
        Product.require(Product.succeeds("dot", "-V"), "needs Graphviz");
        Path graph = Files.writeString(
                dir.resolve("fabric.dot"),
                rdmasim("topo", Product.shared("topologies/loopback-cables.txt"), "--format", "dot")
                        .expect(0)
                        .out());
        assertThat(Product.command("dot", "-Tplain", graph)
                        .expect(0)
                        .out()
                        .lines()
                        .filter(line -> line.startsWith("edge ")))
                .hasSize(16);
    }

    @Test
    @Tag("slow")
    void anAbsentBrokerGivesStatusThree() throws Exception {
        // Holds the port, and never answers.
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String address = "127.0.0.1:" + silent.getLocalPort();
            assertThat(rdmasim("run", SMALL, "--kafka", address, "--out", dir)
                            .expect(3)
                            .err())
                    .isEqualTo("error: the Kafka broker at " + address + " did not answer within 15 s\n");
        }
        assertThat(dir).as("so that the same command can be tried again").isEmptyDirectory();
    }

    @Test
    void everyShippedScenarioIsValidWithoutWarnings() throws Exception {
        for (String folder : List.of("scenarios", "bench/scenarios")) {
            try (Stream<Path> files = Files.walk(Product.CHECKOUT.resolve(folder))
                    .filter(file -> file.toString().endsWith(".yaml"))) {
                assertThat(files)
                        .isNotEmpty()
                        .allSatisfy(file -> assertThat(
                                        ScenarioFile.load(file, List.of()).warnings())
                                .isEmpty());
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "qdr-144.txt,8,144,192",
        "selene-compute.txt,666,4341,12852",
        "loopback-cables.txt,2,13,16",
        "terminal-capture.txt,400,2328,8723",
        "plafrim-ports.txt,9,125,201"
    })
    void realDumpsLoadWithTheirCounts(String name, int switches, int hosts, int links) throws Exception {
        JsonNode topology = new ObjectMapper()
                .readTree(rdmasim("topo", Product.shared("topologies/" + name), "--json")
                        .expect(0)
                        .out());
        assertThat(Stream.of("switches", "hosts", "links")
                        .map(count -> topology.required(count).asInt()))
                .containsExactly(switches, hosts, links);
    }
}
