package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.KafkaRun;
import io.rdmasim.kafka.RunTopics;
import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.proto.PacketList;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.RoundMessage;
import io.rdmasim.sim.wire.Opcode;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One cluster from {@code rdmasim up}: a real broker, three node-services and two switch-services. */
@Tag("slow")
class ClusterTest {
    private static final String SMALL = "scenarios/small-storm.yaml";
    private static final String LONG_LINKS = "fabric.timing={host: 1ms, switch: 1ms}";

    @TempDir
    static Path clusterDir;

    private static RunningCluster running;

    private static String kafka;

    @TempDir
    Path dir;

    @BeforeAll
    static void up() throws Exception {
        running = new RunningCluster(
                clusterDir,
                "--node-services",
                3,
                "--switch-services",
                2,
                "--classpath",
                OwnAppTest.JAR + File.pathSeparator + OwnAppTest.TEST_CLASSES);
        kafka = running.kafka();
    }

    @AfterAll
    static void down() throws Exception {
        running.down();
    }

    @Nested
    class Topics extends TopicsChecks {
        Topics() {
            super(running);
        }
    }

    private static JsonNode cluster() throws IOException {
        return running.description();
    }

    @Test
    void everyServiceWorksAndTheResultEventsAndCaptureAreThoseOfOneProcess() throws Exception {
        JsonNode local =
                Product.run(SMALL, dir.resolve("local"), "--set", LONG_LINKS, "--pcap", dir.resolve("local.pcap"));
        JsonNode remote = Product.run(
                SMALL,
                dir.resolve("remote"),
                "--set",
                LONG_LINKS,
                "--pcap",
                dir.resolve("remote.pcap"),
                "--kafka",
                kafka);
        Product.assertSameResult(local, remote);
        assertThat(dir.resolve("remote.pcap")).hasSameBinaryContentAs(dir.resolve("local.pcap"));
        assertThat(dir.resolve("remote/events.pb.gz")).hasSameBinaryContentAs(dir.resolve("local/events.pb.gz"));
        assertThat(dir.resolve("remote/series.csv")).hasSameBinaryContentAs(dir.resolve("local/series.csv"));
        assertThat(remote.findValuesAsText("service")).hasSize(6).doesNotHaveDuplicates();
        assertThat(remote.findValues("records")).allMatch(records -> records.asLong() > 100);
        assertThat(remote.at("/execution/critical_path_s").asDouble())
                .isPositive()
                .isLessThan(remote.at("/execution/cpu_s").asDouble());
        assertThat(local.required("execution").has("cpu_s")).isFalse();
        for (JsonNode process : cluster().required("processes")) {
            if (process.required("role").asText().endsWith("-service")) {
                assertThat(Http.get(process.required("url").asText() + "/q/metrics")
                                .body())
                        .containsPattern("rdmasim_records_produced_total [1-9]");
            }
        }

        String runs = cluster().required("url").asText() + "/api/runs";
        String id = remote.required("run_id").asText();
        assertThat(Http.get(runs).body()).contains("{\"run_id\":\"" + id + "\"}");
        Product.assertSameResult(
                local,
                new ObjectMapper().readTree(Http.get(runs + "/" + id).body()).required("summary"));
        assertThat(Http.get(runs + "/nothing").statusCode()).isEqualTo(404);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
    void randomScenariosGiveTheResultOfOneProcess(long seed) {
        ScenarioFile file = RandomScenario.generate(
                seed,
                seed > 8
                        ? "distributed"
                        : seed % 2 == 0
                                ? "coarse"
                                : seed == 1 ? "{host: 1ms, switch: 300us}" : "{host: 500us, switch: 1ms}");
        assertThat(overKafka(file, "random-" + seed)).as(file.text().yaml()).isEqualTo(Trace.onThreads(file, 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"fabric.link_layer=infiniband", "fabric.link_layer=roce"})
    void everyToolPrintsWhatItDoesInOneProcessAndReplays(String layer) throws Exception {
        String tools = "scenarios/tools.yaml";
        JsonNode remote = Product.run(
                tools, dir.resolve("remote"), "--set", layer, "--set", LONG_LINKS, "--trace", "h1", "--kafka", kafka);
        Product.assertSameResult(
                remote, Product.run(tools, dir.resolve("local"), "--set", layer, "--set", LONG_LINKS, "--trace", "h1"));
        assertThat(dir.resolve("remote/output.txt")).hasSameBinaryContentAs(dir.resolve("local/output.txt"));
        assertThat(dir.resolve("remote/events.pb.gz")).hasSameBinaryContentAs(dir.resolve("local/events.pb.gz"));
        assertThat(dir.resolve("remote/series.csv")).hasSameBinaryContentAs(dir.resolve("local/series.csv"));
        rdmasim("replay", "--kafka", kafka, remote.required("run_id").asText(), "--node", "h1")
                .expect(0);
    }

    @Test
    void aMachinesAdaptersStayOnOneServiceAndReplayTogether() throws Exception {
        Path scenario = Files.writeString(dir.resolve("rails.yaml"), """
                duration: 15s
                fabric: {topology: 'rails:machines=4,rails=2', timing: coarse}
                apps:
                  - {app: server, name: s0, hosts: all}
                  - {app: server, name: s1, hosts: all, adapter: mlx5_1}
                  - {app: client, name: c0, hosts: all, to: all, fanout: 2, heartbeat: 500ms, qp: {timeout: 14}, start: 10ms}
                  - {app: client, name: c1, hosts: all, to: all, fanout: 2, heartbeat: 500ms, qp: {timeout: 14}, start: 10ms, adapter: mlx5_1}
                faults:
                  - {at: 1s, do: port-down, hosts: h2/mlx5_1, for: 1s}
                  - {at: 4s, do: crash, hosts: h3, for: 1s}
                expect: {connections.up: 16, connections.lost: '> 8'}
                """);

        JsonNode remote = Product.run(scenario, dir.resolve("remote"), "--kafka", kafka);

        Product.assertSameResult(remote, Product.run(scenario, dir.resolve("local")));
        rdmasim("replay", "--kafka", kafka, remote.required("run_id").asText(), "--node", "h2/mlx5_1")
                .expect(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sdp-storm", "incidents/rstream-stale"})
    void socketsAndFindingsAreTheSameAsInOneProcess(String name) throws Exception {
        String scenario = "scenarios/" + name + ".yaml";
        JsonNode remote = Product.run(scenario, dir.resolve("remote"), "--kafka", kafka);
        JsonNode local = Product.run(scenario, dir.resolve("local"));
        Product.assertSameResult(remote, local);
        assertThat(remote.required("findings")).isEqualTo(local.required("findings"));
    }

    @Test
    void aUsersAppRunsOnTheServicesAndReplays() throws Exception {
        JsonNode remote = Product.run(
                OwnAppTest.SCENARIO, dir.resolve("remote"), "--classpath", OwnAppTest.JAR, "--kafka", kafka);
        Product.assertSameResult(
                remote, Product.run(OwnAppTest.SCENARIO, dir.resolve("local"), "--classpath", OwnAppTest.JAR));
        String id = remote.required("run_id").asText();
        rdmasim("replay", "--kafka", kafka, id, "--node", "h5", "--classpath", OwnAppTest.JAR)
                .expect(0);
        assertThat(rdmasim("replay", "--kafka", kafka, id, "--node", "h5")
                        .expect(2)
                        .err())
                .contains("custom-app.jar");
        assertThat(Http.get(cluster().required("url").asText() + "/api/runs/" + id)
                        .body())
                .contains("finished");
    }

    @Test
    void anotherBuildOfTheAppIsRefused() throws Exception {
        Path other = Files.copy(OwnAppTest.JAR, dir.resolve("other.jar"));
        try (FileSystem jar = FileSystems.newFileSystem(other)) {
            Files.copy(
                    OwnAppTest.TEST_CLASSES.resolve("io/rdmasim/system/FaultyApp.class"), jar.getPath("Added.class"));
        }
        assertThat(rdmasim(
                                "run",
                                OwnAppTest.SCENARIO,
                                "--classpath",
                                other,
                                "--kafka",
                                kafka,
                                "--out",
                                dir.resolve("out"))
                        .expect(3)
                        .err())
                .contains("need the classes of 'other.jar' exactly as they were built");
    }

    @ParameterizedTest
    @CsvSource({"throws, no credits left", "loops, loops endlessly"})
    void aFailingAppEndsItsRunAndNotTheService(String fault, String cause) throws Exception {
        List<JsonNode> pids = cluster().findValues("pid");
        assertThat(rdmasim(
                                "run",
                                FaultyApp.scenario(dir, fault),
                                "--classpath",
                                OwnAppTest.TEST_CLASSES,
                                "--kafka",
                                kafka,
                                "--out",
                                dir.resolve("out"))
                        .expect(1)
                        .err())
                .contains("the app 'FaultyApp' failed on h2 at 0.005000000 s", cause, "FaultyApp.goWrong");
        Product.run(SMALL, dir.resolve("next"), "--kafka", kafka, "--set", "duration=1s", "--set", "expect={}");
        assertThat(cluster().findValues("pid")).isEqualTo(pids);
    }

    @Test
    void aServiceThatWasGivenNoFoldersStartsNoProgram() throws Exception {
        Path marker = dir.resolve("has-run");
        Path scenario = Files.writeString(dir.resolve("program.yaml"), """
            duration: 1s
            fabric: {topology: 'star:2', timing: coarse}
            apps: [{app: program, hosts: h1, command: [touch, '%s']}]
            """.formatted(marker));
        assertThat(rdmasim("run", scenario, "--allow-programs", "--kafka", kafka, "--out", dir.resolve("out"))
                        .expect(3)
                        .err())
                .contains("RDMASIM_PROGRAM_DIRS: is not set");
        assertThat(marker).doesNotExist();
    }

    @Test
    void wireTimingRunsOverKafkaToo() {
        ScenarioFile file = ScenarioFile.of(new ScenarioText(
                "duration: 1s\nfabric: {topology: 'fat-tree:4'}\napps: [{app: write-bw, hosts: 'h[3-8]', pattern: permutation, bytes: 20KB}]",
                null));
        Trace trace = overKafka(file, "wire");
        assertThat(trace).isEqualTo(Trace.onThreads(file, 1));
        assertThat(trace.result().count("apps.write-bw.verified_bytes")).isEqualTo(120_000);
    }

    /** 3,000 MADs leave one host in one round. */
    @Test
    void aRoundLargerThanARecordIsCutIntoParts() throws Exception {
        ScenarioFile file = ScenarioFile.of(new ScenarioText("""
                duration: 2s
                fabric: {topology: 'star:3', timing: coarse}
                apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, connections: 3000}]
                faults: [{at: 1900ms, do: restart, hosts: h1, for: 1s}]
                machines: [{hosts: h1, costs: {create_qp: 1us}}]
                """, null));
        assertThat(overKafka(file, "parts")).isEqualTo(Trace.onThreads(file, 1));
        List<RecordKey> keys = new ArrayList<>();
        for (ConsumerRecord<byte[], byte[]> record : running.records(new RunTopics("parts").inbox(0))) {
            keys.add(RecordKey.parseFrom(record.key()));
        }
        assertThat(keys).anyMatch(RecordKey::getMoreParts);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fabric.timing=coarse", "fabric.timing=distributed"})
    void aHostReplaysAloneFromTheTopics(String timing) throws Exception {
        String id = Product.run(SMALL, dir.resolve("remote"), "--set", timing, "--kafka", kafka)
                .required("run_id")
                .asText();
        Product.run(
                SMALL, dir.resolve("local"), "--set", timing, "--pcap", dir.resolve("local.pcap"), "--capture", "h5");
        assertThat(rdmasim("replay", "--kafka", kafka, id, "--node", "h5", "--pcap", dir.resolve("replay.pcap"))
                        .expect(0)
                        .out())
                .contains("replayed h5 alone to 30s", "verified", "digest");
        assertThat(dir.resolve("replay.pcap")).hasSameBinaryContentAs(dir.resolve("local.pcap"));

        // The subnet manager's host, one that crashes, a switch, and everything.
        for (String nodes : List.of("h0", "h3", "leaf1", "all")) {
            assertThat(rdmasim("replay", "--kafka", kafka, id, "--node", nodes)
                            .expect(0)
                            .out())
                    .contains("and so does the digest");
        }
    }

    @Test
    void replayNamesAnAlteredPacketAndRefusesATruncatedTopic() throws Exception {
        JsonNode summary = Product.run(SMALL, dir, "--kafka", kafka, "--set", "duration=2s", "--set", "expect={}");
        RunTopics original = new RunTopics(summary.required("run_id").asText());
        RunTopics altered = new RunTopics("altered");
        int shards = summary.at("/execution/shards").size();
        try (Bus bus = new Bus(kafka);
                KafkaProducer<byte[], byte[]> producer = bus.producer()) {
            altered.create(bus, shards);
            TopicPartition control = new TopicPartition("rdmasim.run." + original.runId() + ".control", 0);
            for (ConsumerRecord<byte[], byte[]> record : running.records(control)) {
                producer.send(new ProducerRecord<>("rdmasim.run.altered.control", 0, record.key(), record.value()))
                        .get();
            }
            for (int shard = 0; shard < shards; shard++) {
                for (ConsumerRecord<byte[], byte[]> record : running.records(original.inbox(shard))) {
                    producer.send(new ProducerRecord<>(
                                    altered.inbox(shard).topic(),
                                    shard,
                                    record.key(),
                                    withH5sSendsAltered(record.value())))
                            .get();
                }
            }
            assertThat(rdmasim("replay", "--kafka", kafka, "altered", "--node", "h5")
                            .expect(1)
                            .out())
                    .contains("DIVERGED: packet", "recorded: rc.send", "replayed: rc.send");
            assertThat(rdmasim("replay", "--kafka", kafka, "altered").expect(1).out())
                    .containsPattern("DIVERGED: packet \\d+ from h5 to leaf");
            rdmasim("replay", "--kafka", kafka, "altered", "--node", "h6").expect(0);

            bus.admin()
                    .deleteRecords(Map.of(altered.inbox(0), RecordsToDelete.beforeOffset(3)))
                    .all()
                    .get();
            assertThat(rdmasim("replay", "--kafka", kafka, "altered", "--node", "h6")
                            .expect(3)
                            .err())
                    .contains("altered.packets-0 has been truncated");
        }
        assertThat(rdmasim("replay", "--kafka", kafka, "alterd", "--node", "h5")
                        .expect(2)
                        .err())
                .contains("did you mean 'altered'?");
    }

    @Test
    void aRunIsExportedDeletedAndImportedWhole() throws Exception {
        String id = Product.run(SMALL, dir.resolve("run"), "--kafka", kafka)
                .required("run_id")
                .asText();
        Path file = dir.resolve("run.rdmasim");
        rdmasim("export", "--kafka", kafka, id, file).expect(0);
        assertThat(rdmasim("import", file, "--kafka", kafka).expect(2).err()).contains("already holds");
        assertThat(rdmasim("runs", "--kafka", kafka).expect(0).out()).containsPattern(id + " +finished");
        rdmasim("runs", "--kafka", kafka, "--delete", id).expect(0);
        assertThat(rdmasim("runs", "--kafka", kafka).expect(0).out()).doesNotContain(id);
        rdmasim("import", file, "--kafka", kafka, "--id", "imported").expect(0);
        for (String command : List.of("events", "explain")) {
            assertThat(rdmasim(command, "--kafka", kafka, "imported").expect(0).out())
                    .isEqualTo(rdmasim(command, dir.resolve("run")).out());
        }
        assertThat(rdmasim("replay", "--kafka", kafka, "imported").expect(0).out())
                .contains("whole fabric", "and so does the digest");
    }

    @Test
    void everyProcessAnswersAndASecondUpIsRefused() throws Exception {
        for (String url :
                cluster().required("processes").findValuesAsText("url").subList(1, 8)) {
            for (String route : List.of("/q/health/ready", "/q/metrics", "/q/openapi")) {
                assertThat(Http.get(url + route).statusCode()).as(url + route).isEqualTo(200);
            }
        }
        assertThat(rdmasim("up", "--detach", "--free-ports", "--dir", clusterDir)
                        .expect(2)
                        .err())
                .contains("already up");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-a", "-al"})
    void downOnACopyOfTheFolderLeavesTheClusterAlone(String copyOptions) throws Exception {
        Path copy = Files.createDirectory(dir.resolve("copy"));
        try (Stream<Path> entries = Files.list(clusterDir)) {
            for (Path file : entries.filter(Files::isRegularFile).toList()) {
                Product.command("cp", copyOptions, file, copy).expect(0);
            }
        }
        assertThat(rdmasim("down", "--dir", copy).expect(0).out()).contains("no cluster is running");
        assertThat(Json.read(copy.resolve("cluster.json")).findValues("pid"))
                .hasSize(8)
                .allMatch(pid -> ProcessHandle.of(pid.asLong()).isPresent());
    }

    @Test
    void aServiceGivesMemoryBackWhenItsLastShardLeaves() throws Exception {
        Product.require(Files.exists(Path.of("/proc/self/status")), "needs Linux");
        Path scenario = Files.writeString(dir.resolve("hungry.yaml"), """
                duration: 1s
                fabric: {topology: 'star:2', timing: coarse}
                apps: [{app: io.rdmasim.system.HungryApp, hosts: h1}]
                """);
        JsonNode summary =
                Product.run(scenario, dir.resolve("run"), "--classpath", OwnAppTest.TEST_CLASSES, "--kafka", kafka);
        String pid = summary.at("/execution/shards/2/service").asText().replaceAll(".*/", "");
        Product.await(
                "most of what the app held is no longer resident",
                () -> mebibytes(pid, "VmHWM") - mebibytes(pid, "VmRSS") > HungryApp.MEBIBYTES * 3 / 4);
    }

    @Test
    void composeRunsTheSameCommandsWithTheSameSettings() throws Exception {
        JsonNode services = ComposeFile.services();
        for (String role : List.of("node-service", "switch-service", "sm-service", "scenario-runner")) {
            // A log begins "$ NAME=VALUE ... HOME/bin/SCRIPT ARGUMENT".
            String started = Files.readAllLines(clusterDir.resolve("logs/" + role + "-1.log"))
                    .get(0);
            JsonNode service = services.required(role);
            assertThat(started)
                    .endsWith("/bin/" + service.at("/command/0").asText() + " "
                            + service.at("/command/1").asText());
            assertThat(service.required("command")).hasSize(2);
            assertThat(service.required("environment").fieldNames())
                    .toIterable()
                    // A container listens on all its addresses, has its own mounts, and inherits no variable by itself.
                    .filteredOn(name ->
                            !name.matches("JAVA_OPTS|RDMASIM_(ALLOW_OPEN|ALLOWED_HOSTS|KAFKA_CONFIG|TOKEN|SCENARIOS)"))
                    .containsExactlyInAnyOrderElementsOf(Pattern.compile(" ([A-Z_]+)=")
                            .matcher(started)
                            .results()
                            .map(variable -> variable.group(1))
                            .toList());
        }

        Properties local = new Properties();
        local.load(new StringReader(Files.readString(clusterDir.resolve("kafka.properties"))));
        Properties compose = new Properties();
        services.at("/kafka/environment")
                .properties()
                .forEach(variable -> compose.put(
                        variable.getKey()
                                .substring("KAFKA_".length())
                                .toLowerCase(Locale.ROOT)
                                .replace('_', '.'),
                        variable.getValue().asText()));
        assertThat(compose.keySet()).isEqualTo(local.keySet());
        for (String placed : List.of(
                "log.dirs",
                "listeners",
                "advertised.listeners",
                "listener.security.protocol.map",
                "inter.broker.listener.name",
                "controller.quorum.voters")) {
            compose.put(placed, local.get(placed));
        }
        assertThat(compose).isEqualTo(local);
    }

    private static long mebibytes(String pid, String field) throws IOException {
        String status = Files.readString(Path.of("/proc", pid, "status"));
        return Long.parseLong(status.replaceFirst("(?s).*" + field + ":\\s*(\\d+) kB.*", "$1")) >> 10;
    }

    private static Trace overKafka(ScenarioFile file, String runId) {
        try (Bus bus = new Bus(kafka)) {
            return Trace.of(file, new KafkaRun(bus, runId, file, Trace.capturing(file), 0)::execute);
        }
    }

    private static byte[] withH5sSendsAltered(byte[] value) throws InvalidProtocolBufferException {
        RoundMessage.Builder message = RoundMessage.parseFrom(value).toBuilder();
        for (LinkTraffic.Builder traffic : message.getTrafficBuilderList()) {
            PacketList.Builder packets = PacketList.parseFrom(traffic.getPackets()).toBuilder();
            packets.getPacketsBuilderList().stream()
                    .filter(packet -> traffic.getSourceNode() == 5 && packet.getOpcode() == Opcode.RC_SEND_ONLY.code())
                    .forEach(packet -> packet.setPsn(packet.getPsn() ^ 1));
            traffic.setPackets(packets.build().toByteString());
        }
        return message.build().toByteArray();
    }
}
