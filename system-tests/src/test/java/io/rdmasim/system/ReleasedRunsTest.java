package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.run.FolderRun;
import io.rdmasim.formats.run.StoredRun;
import io.rdmasim.runtime.recorded.ExportFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Two runs that release 0.1.0 stored, each as a folder and as an export. {@code NAME.jsonl} is what its {@code events
 * --json} printed. The InfiniBand run was made over Kafka, and its last fault was injected while it ran.
 */
class ReleasedRunsTest {
    private static final Path STORED = Product.CHECKOUT.resolve("system-tests/src/test/resources/release-0.1.0");

    private static final List<String> NODE_KEYS = List.of("peer", "from", "to");
    private static final Map<Integer, String> OWNERS = Map.of(1, "leaf", 2, "n1", 3, "n2");

    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "infiniband.rdmasim", "roce", "roce.rdmasim"})
    void everyEventIsThereWithEveryField(String name) throws Exception {
        assertSameEvents(rdmasim("events", STORED.resolve(name), "--json"), name.replace(".rdmasim", ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void theResultsAreThoseThatTheReleaseGave(String name) throws IOException {
        JsonNode summary = Json.read(STORED.resolve(name).resolve("summary.json"));
        try (StoredRun folder = new FolderRun(STORED.resolve(name));
                StoredRun export = ExportFile.open(STORED.resolve(name + ".rdmasim"))) {
            for (StoredRun run : List.of(folder, export)) {
                StoredRun.Ending ending = run.ending().orElseThrow();
                assertThat(ending.digest()).isEqualTo(summary.required("digest").asText());
                assertThat(summary.required("metrics").properties())
                        .isNotEmpty()
                        .allSatisfy(metric -> assertThat(ending.metrics().get(metric.getKey()))
                                .as(metric.getKey())
                                .extracting(Number::doubleValue)
                                .isEqualTo(metric.getValue().asDouble()));
                assertThat(run.file().text().yaml())
                        .isEqualTo(Files.readString(STORED.resolve(name).resolve("scenario.yaml")));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "infiniband, n2/client/0, '12 failures, 2 root causes', n2:1 to leaf:2 was down from 4.000 s by fault 1",
        "roce.rdmasim, h2/0, '3 failures, 1 root cause', leaf0:2 to h1:1 was down from 1.000 s by fault 0"
    })
    void theyAreExplainedAndDrawn(String name, String connection, String count, String cause) throws Exception {
        Path run = STORED.resolve(name);
        assertThat(rdmasim("explain", run, "--all").expect(0).out()).contains(count, cause);
        assertThat(rdmasim("events", run, "--connection", connection, "--ladder")
                        .expect(0)
                        .out())
                .contains("RETRY_EXC_ERR");
        rdmasim("events", run, "--perfetto", dir.resolve("trace.json")).expect(0);
        assertThat(Json.read(dir.resolve("trace.json")).findValuesAsText("ph"))
                .filteredOn("i"::equals)
                .hasSameSizeAs(releasedEvents(name.replace(".rdmasim", "")));
    }

    @ParameterizedTest
    @CsvSource({
        "infiniband, 102f79786b5b186c8ac360cb075b403f3f7753d296d19209744259a2050137e2",
        "roce, 4ccbfec4601a92d37eeea6081e6596a7910de4c9b485255f00bb690811ccb747"
    })
    void aCopyOfAnExportGivesTheCaptureThatTheReleaseGave(String name, String sha256) throws Exception {
        Path copy = dir.resolve("copy.rdmasim");
        rdmasim("export", STORED.resolve(name + ".rdmasim"), copy).expect(0);
        rdmasim("events", copy, "--pcap", dir.resolve("all.pcap")).expect(0);
        byte[] hash = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(dir.resolve("all.pcap")));
        assertThat(HexFormat.of().formatHex(hash)).isEqualTo(sha256);
    }

    @Test
    void theFoldersAreListed() throws Exception {
        assertThat(rdmasim("runs", STORED).expect(0).out())
                .containsPattern("infiniband +finished +1 +2cfadb7a9760d002")
                .containsPattern("roce +finished +1 +848a2475330a61aa");
    }

    @Test
    void executingThemAgainIsRefusedWithTheReleaseThatCan() throws Exception {
        for (Product.Result refused : List.of(
                rdmasim("replay", STORED.resolve("roce"), "--out", dir.resolve("again")),
                rdmasim("replay", STORED.resolve("infiniband.rdmasim")),
                rdmasim("export", STORED.resolve("roce"), dir.resolve("new/roce.rdmasim")))) {
            assertThat(refused.expect(3).err()).contains("model version 5", "rdmasim 0.1.0", "b7aad64");
        }
        assertThat(dir).isEmptyDirectory();
    }

    @Test
    @Tag("slow")
    void anExportIsImportedAndServed() throws Exception {
        RunningCluster cluster = new RunningCluster(dir, "--node-services", 1);
        try {
            rdmasim("import", STORED.resolve("infiniband.rdmasim"), "--kafka", cluster.kafka(), "--id", "old")
                    .expect(0);
            assertSameEvents(rdmasim("events", "old", "--kafka", cluster.kafka(), "--json"), "infiniband");
            assertThat(rdmasim("runs", "--kafka", cluster.kafka()).expect(0).out())
                    .containsPattern("old +finished +1 +2cfadb7a9760d002");
            assertThat(cluster.run("old").at("/summary/passed").asBoolean()).isTrue();
            assertThat(Http.json(cluster.url("scenario-runner") + "/api/runs/old/connections")
                            .findValuesAsText("name"))
                    .containsExactly("n2/client/0", "n2/client/1");
            String api = cluster.url("scenario-runner") + "/api/runs/old";
            assertThat(Http.json(api + "/events?node=n2&type=wc.error&from=4s")
                            .required("peer")
                            .asText())
                    .isEqualTo("n1");
            assertThat(Http.json(api + "/explain").required("failures").asInt()).isPositive();
        } finally {
            cluster.down();
        }
    }

    private static void assertSameEvents(Product.Result printed, String name) throws IOException {
        List<JsonNode> events = parse(printed.expect(0).out());
        assertThat(events)
                .zipSatisfy(
                        releasedEvents(name),
                        (event, released) -> released.properties()
                                .forEach(field -> assertThat(event.get(keyOf(field)))
                                        .as("%s of %s", field.getKey(), released)
                                        .isEqualTo(field.getValue())));
        for (String key : NODE_KEYS) {
            assertThat(events)
                    .filteredOn(event -> event.has(key + "_lid") && event.has(key))
                    .allSatisfy(event -> assertThat(event.get(key).textValue())
                            .isEqualTo(OWNERS.get(event.get(key + "_lid").asInt())));
        }
    }

    /** Where the release printed a LID in place of a name, that LID has a key of its own. The {@code to_lid} of a REJ is its peer's. */
    private static String keyOf(Map.Entry<String, JsonNode> released) {
        if (released.getKey().equals("to_lid")) {
            return "peer_lid";
        }
        boolean isLid =
                NODE_KEYS.contains(released.getKey()) && released.getValue().asInt() > 0;
        return released.getKey() + (isLid ? "_lid" : "");
    }

    private static List<JsonNode> releasedEvents(String name) throws IOException {
        return parse(Files.readString(STORED.resolve(name + ".jsonl")));
    }

    private static List<JsonNode> parse(String lines) throws IOException {
        return new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(lines)
                .readAll();
    }
}
