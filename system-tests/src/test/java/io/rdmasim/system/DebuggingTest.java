package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmasim.formats.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From a failed storm to its cause, as docs/guides/failed-storm.md goes. */
@Tag("slow")
class DebuggingTest {
    private static final String STORM = "scenarios/failed-storm.yaml";

    @TempDir
    static Path stored;

    private static Path folder;
    private static Path export;

    @TempDir
    Path dir;

    @BeforeAll
    static void fail() throws Exception {
        folder = stored.resolve("run");
        export = stored.resolve("run.rdmasim");
        rdmasim("run", STORM, "--out", folder, "--pcap", stored.resolve("h119.pcap"), "--capture", "h119")
                .expect(1);
        rdmasim("export", folder, export).expect(0);
    }

    @Test
    void explainFitsAScreenAndPutsTheWorstFirst() throws Exception {
        String text = rdmasim("explain", folder).expect(0).out();
        assertThat(text.lines()).hasSizeLessThanOrEqualTo(40);
        assertThat(text)
                .contains("1. fault 13 (port-down)", "at first by fault 11 (restart)", "--all shows them")
                .doesNotContain("unknown");
        JsonNode json = new ObjectMapper()
                .readTree(rdmasim("explain", export, "--json").expect(0).out());
        assertThat(json.at("/causes/0/fault").asInt()).isEqualTo(13);
        assertThat(json.at("/causes/0/symptoms/unrecovered"))
                .isEqualTo(Json.read(folder.resolve("summary.json")).at("/metrics/connections.unrecovered"));
    }

    @Test
    void explainReadsARealKernelsTrace() throws Exception {
        assertThat(rdmasim("explain", "--all", Product.shared("reference/incident-logs/nvmeof-einval.trace"))
                        .expect(0)
                        .out())
                .contains("1. connects were abandoned as their REQs left (4 failures)", "11 us after its REQ")
                .containsPattern("(?s)16 REPs came.*16 REPs came")
                .doesNotContain("\n2. ");
    }

    @Test
    void aHostReplaysAloneFromAnExportAndGivesItsCapture() throws Exception {
        assertThat(rdmasim(
                                "replay",
                                export,
                                "--node",
                                "h119",
                                "--pcap",
                                dir.resolve("again.pcap"),
                                "--out",
                                dir.resolve("traced"))
                        .expect(0)
                        .out())
                .contains("replayed h119 alone to 40s", "and so does the digest");
        assertThat(dir.resolve("again.pcap")).hasSameBinaryContentAs(stored.resolve("h119.pcap"));
        assertThat(rdmasim("events", dir.resolve("traced"), "--type", "icm_send_req")
                        .expect(0)
                        .out()
                        .lines())
                .hasSizeGreaterThan(3);
        assertThat(rdmasim("replay", dir.resolve("traced")).expect(3).err()).contains("holds the events of a replay");
        rdmasim("events", export, "--node", "h119", "--pcap", dir.resolve("recorded.pcap"))
                .expect(0);
        assertThat(dir.resolve("recorded.pcap")).hasSameBinaryContentAs(stored.resolve("h119.pcap"));
    }

    @Test
    void aReplayStopsAtAnEventAndShowsTheState() throws Exception {
        assertThat(rdmasim("replay", export, "--node", "h42", "--until-event", "rc.timeout:3")
                        .expect(0)
                        .out())
                .containsPattern("stopped after: 5\\.\\d+ h42 rc.timeout")
                .containsPattern("0x13 +RC +RTS +0x\\w+ +1 +1 +an ACK for PSN 0x\\w+, sent 3 times")
                .contains("ib_cm ids: 2", "timers:");
        assertThat(rdmasim("replay", export, "--node", "leaf1", "--until", "15s")
                        .expect(0)
                        .out())
                .containsPattern("3 +DOWN +0 +h6:1")
                .contains("with 79 other nodes");
    }

    @Test
    void aFolderWhoseScenarioWasChangedDiverges() throws Exception {
        rdmasim("replay", folder).expect(0);
        for (String name : List.of("summary.json", "events.pb.gz")) {
            Files.copy(folder.resolve(name), dir.resolve(name));
        }
        Files.writeString(
                dir.resolve("scenario.yaml"),
                Files.readString(folder.resolve("scenario.yaml")).replace("attempts: 4", "attempts: 3"));
        assertThat(rdmasim("replay", dir).expect(1).out()).contains("DIVERGED: event", "replayed: 15.", "app.error");
    }

    @Test
    void aWhatIfChangesRunningProcessesFromItsTimeAndNoSooner() throws Exception {
        assertThat(rdmasim("replay", export, "--from", "12s", "--set", "apps.client.reconnect.delay=2s")
                        .expect(0)
                        .out())
                .contains("before 12s match the record")
                .containsPattern("connections.unrecovered +30 +0");
        rdmasim("replay", export, "--from", "17s", "--set", "apps.client.reconnect.delay=2s")
                .expect(1);
        assertThat(rdmasim("replay", folder, "--from", "12s", "--set", "faults.1.for=2s")
                        .expect(2)
                        .err())
                .contains("already matters before 12s", "recorded: 3.0");
    }

    @Test
    void oneConnectionIsFollowedOnBothSides() throws Exception {
        assertThat(rdmasim("events", export, "--connection", "h119/client/1", "--ladder", "--from", "12s")
                        .expect(0)
                        .out())
                .containsSubsequence(
                        "fault 11: restart",
                        "- DREQ -",
                        "lost: DISCONNECTED",
                        "- REQ -",
                        "no listener",
                        "- REJ -",
                        "failed: ROUTE_ERROR");
        assertThat(rdmasim("events", folder, "--connection", "h42/1", "--ladder", "--from", "5s", "--until", "5.6s")
                        .expect(0)
                        .out()
                        .lines())
                .filteredOn(line -> line.matches(".*SEND psn.*X.*link_down at h42:1.*"))
                .hasSize(7);
        assertThat(rdmasim("events", folder, "--connection", "h119/1", "--type", "cm.rej")
                        .expect(0)
                        .out()
                        .lines())
                .hasSize(2)
                .allMatch(line -> line.contains(" h6 "));
        assertThat(rdmasim("events", folder, "--node", "h42", "--qp", "0x13", "--type", "wc.*")
                        .expect(0)
                        .out()
                        .lines())
                .singleElement()
                .asString()
                .contains("qpn=19");
        assertThat(rdmasim("events", folder, "--connection", "h119/7").expect(2).err())
                .contains("no event of such a connection");
    }

    @Test
    void aPerfettoTraceEndsEverySpanThatItBegins() throws Exception {
        rdmasim("events", folder, "--perfetto", dir.resolve("trace.json")).expect(0);
        Map<String, Long> phases =
                Json.read(dir.resolve("trace.json")).required("traceEvents").findValuesAsText("ph").stream()
                        .collect(Collectors.groupingBy(phase -> phase, Collectors.counting()));
        assertThat(phases.get("i"))
                .isEqualTo(rdmasim("events", folder).out().lines().count());
        assertThat(phases.get("b")).isGreaterThan(400).isEqualTo(phases.get("e"));
    }

    @Test
    void aTruncatedOrDamagedExportIsRefusedWithTheCause() throws Exception {
        byte[] whole = Files.readAllBytes(export);
        for (int length : List.of(0, 20, whole.length / 2, whole.length - 1)) {
            assertThat(rdmasim("explain", Files.write(dir.resolve("cut"), Arrays.copyOf(whole, length)))
                            .expect(2)
                            .err())
                    .contains("cut: is truncated");
        }
        for (int at : List.of(11, whole.length / 2, whole.length - 100)) {
            byte[] damaged = whole.clone();
            damaged[at] ^= 1;
            assertThat(rdmasim("replay", Files.write(dir.resolve("bent"), damaged))
                            .expect(2)
                            .err())
                    .contains("bent: is damaged");
        }
        assertThat(rdmasim("export", folder, export).expect(2).err()).contains("exists already");
    }

    @Test
    void aStoredExportStillOpens() throws Exception {
        Path file = Product.CHECKOUT.resolve("system-tests/src/test/resources/export-format-1-model-5.rdmasim");
        assertThat(rdmasim("events", file, "--type", "connection.established")
                        .expect(0)
                        .out()
                        .lines())
                .hasSize(3);
        assertThat(rdmasim("explain", file, "--all").expect(0).out()).contains("fault 1 (restart)", "nobody listened");
        rdmasim("events", file, "--node", "h2", "--pcap", dir.resolve("h2.pcap"))
                .expect(0);
        assertThat(Files.size(dir.resolve("h2.pcap"))).isGreaterThan(3000);
    }

    @Test
    void onlyExecutingARunOfAnotherModelIsRefused() throws Exception {
        Path resources = Product.CHECKOUT.resolve("system-tests/src/test/resources");
        assertThat(rdmasim(
                                "replay",
                                resources.resolve("export-format-1-model-5.rdmasim"),
                                "--pcap",
                                dir.resolve("old.pcap"))
                        .expect(3)
                        .err())
                .contains("model version 5");
        rdmasim("explain", resources.resolve("release-0.1.0/infiniband")).expect(0);
    }

    @Test
    void aSweepsFailureRepeatsWithTheCommandThatItPrints() throws Exception {
        Object[] sweep = {
            "sweep",
            "scenarios/field/power-loss-stale-fixed.yaml",
            "--seeds",
            "1-2",
            "--vary",
            "apps.client.reconnect={attempts: 0},{attempts: 9, delay: 10ms}"
        };
        assertThat(rdmasim(Stream.concat(
                                        Stream.of(sweep),
                                        Stream.of("--csv", dir.resolve("runs.csv"), "--junit", dir.resolve("runs.xml")))
                                .toArray())
                        .expect(1)
                        .out())
                .containsPattern("attempts: 0} +0/2")
                .containsPattern("10ms} +2/2");
        assertThat(Files.readAllLines(dir.resolve("runs.csv")))
                .hasSize(5)
                .last()
                .asString()
                .startsWith("2,\"{attempts: 9, delay: 10ms}\",true,");
        assertThat(DocumentBuilderFactory.newDefaultInstance()
                        .newDocumentBuilder()
                        .parse(dir.resolve("runs.xml").toFile())
                        .getElementsByTagName("failure")
                        .getLength())
                .isEqualTo(2);
        JsonNode failed = new ObjectMapper()
                .readTree(rdmasim(Stream.concat(Stream.of(sweep), Stream.of("--json", "--random-faults", 1))
                                .toArray())
                        .expect(1)
                        .out())
                .at("/runs/1");
        assertThat(failed.fieldNames())
                .toIterable()
                .startsWith("seed", "params", "passed", "digest", "metrics", "findings");
        assertThat(Product.command(
                                "sh",
                                "-c",
                                "\"$1\"/" + failed.required("command").asText() + " --out \"$2\"",
                                "sh",
                                Product.executable().getParent(),
                                dir.resolve("again"))
                        .expect(1)
                        .out())
                .contains(failed.required("digest").asText());
    }

    @Test
    void whatShrinkWritesRunsAndFails() throws Exception {
        rdmasim(
                        "shrink",
                        "scenarios/field/listener-late.yaml",
                        "--metric",
                        "cm.rej.8",
                        "--out",
                        dir.resolve("least.yaml"))
                .expect(0);
        assertThat(rdmasim("run", dir.resolve("least.yaml"), "--out", dir.resolve("run"))
                        .expect(1)
                        .out())
                .contains("3 hosts", "FAILED       cm.rej.8");
        assertThat(rdmasim("runs", dir).expect(0).out()).containsPattern("run +finished +1");
    }
}
