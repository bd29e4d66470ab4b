package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.Role;
import io.rdmasim.kafka.WorkBoard;
import io.rdmasim.proto.Assignment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Three real brokers. The first is also the controller, the second gets killed, and the metadata of the third lags. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("slow")
class ThreeBrokersTest {
    private static final int KILLED = 2;
    private static final int LAGGING = 3;
    private static final int NODE_SHARD = 2;
    private static final String QUICK_START = "JAVA_OPTS=-XX:TieredStopAtLevel=1";
    private static final String CRAWL = "?pace=0.002";
    private static final String SCENARIO = """
            duration: 3s
            fabric: {topology: 'star:4', timing: coarse}
            apps:
              - {app: server, hosts: h1}
              - {app: client, hosts: 'h[2-3]', to: h1, connections: 2, reconnect: {delay: 500ms}}
            faults: [{at: 1s, do: restart, hosts: h1, for: 200ms}]
            """;
    private static final ManualCluster CLUSTER = new ManualCluster();

    @TempDir
    static Path dir;

    private static LaggingRelay relay;
    private static String kafka;
    private static String runs;
    private static Path scenario;
    private static JsonNode inOneProcess;

    @BeforeAll
    static void up() throws Exception {
        int controller = CLUSTER.freePort();
        relay = new LaggingRelay(controller, LAGGING);
        List<String> brokers = new ArrayList<>();
        for (int node = 1; node <= 3; node++) {
            brokers.add(startBroker(node, controller));
        }
        kafka = String.join(",", brokers);
        scenario = Files.writeString(dir.resolve("scenario.yaml"), SCENARIO);
        inOneProcess = Product.run(scenario, dir.resolve("local"));
        List<String> environment = List.of(QUICK_START, "RDMASIM_KAFKA=" + kafka, "QUARKUS_HTTP_PORT=0");
        for (Role role : Role.values()) {
            CLUSTER.start(role.toString(), environment, "rdmasim-service", role);
        }
        int port = CLUSTER.freePort();
        CLUSTER.start("runner", environment, "rdmasim", "serve", "--port", port);
        runs = "http://127.0.0.1:" + port + "/api/runs";
        try (Bus bus = new Bus(kafka)) {
            CLUSTER.awaitServices(bus);
        }
        Product.await("the runner is ready", () -> Http.isReady("http://127.0.0.1:" + port));
        relay.setLag(Duration.ofSeconds(1));
    }

    @AfterAll
    static void down() throws Exception {
        CLUSTER.down();
        relay.close();
    }

    @Test
    @Order(1)
    void runsStartFinishAndGoThoughABrokerLags() throws Exception {
        Callable<String> life = () -> {
            String id = start("");
            assertThat(Http.json(runs).findValuesAsText("run_id")).contains(id);
            assertFinishesAsInOneProcess(id);
            delete(id);
            return id;
        };
        ExecutorService users = Executors.newCachedThreadPool();
        try {
            for (Future<String> run : users.invokeAll(Collections.nCopies(6, life))) {
                run.get();
            }
        } finally {
            users.shutdownNow();
        }
    }

    /** The runs go side by side, because two of them must wait out a real minute. */
    @Test
    @Order(2)
    void aRunSurvivesAKilledLeaderOrEndsWithTheCause() throws Exception {
        Path oneCopy = Files.writeString(dir.resolve("one-copy.properties"), "rdmasim.replication.factor=1");
        Product.Running unreplicated = Product.start(
                "run",
                scenario,
                "--kafka",
                kafka,
                "--kafka-config",
                oneCopy,
                "--pace",
                0.002,
                "--out",
                dir.resolve("one"));
        try {
            String replicated = start(CRAWL);
            String orphaned = start(CRAWL);
            String stopped = start(CRAWL);
            for (String id : List.of(replicated, orphaned, stopped)) {
                Product.await(
                        id + " is under way", () -> state(id).required("rounds").asLong() > 1);
            }
            Product.await(
                    "the fourth run is under way",
                    () -> Files.readString(unreplicated.err()).contains("simulated"));
            loseNodeShards(orphaned, stopped);

            Http.post(runs + "/" + replicated + "/pace?value=0.5", "");
            killALeaderOf(replicated);
            assertFinishesAsInOneProcess(replicated);
            assertFinishesAsInOneProcess(start(""));

            assertThat(Http.post(runs + "/" + stopped + "/stop", "").statusCode())
                    .isEqualTo(204);
            assertThat(state(stopped).required("error").asText()).containsPattern("shard 2 (has )?had no holder");
            delete(stopped);

            assertThat(ending(orphaned).required("error").asText())
                    .contains("shard 2 has had no holder for 60 s", "rdmasim.work.node-service");
            delete(orphaned);

            assertThat(unreplicated.await().expect(3).err()).contains("has no leader");
        } finally {
            unreplicated.process().destroyForcibly();
        }
    }

    private static String startBroker(int node, int controllerPort) throws Exception {
        String address = "127.0.0.1:" + CLUSTER.freePort();
        String listener = "PLAINTEXT://" + address;
        boolean controls = node == 1;
        Path log = dir.resolve("log-" + node);
        if (!controls) {
            // The launcher would give an empty folder a new cluster's id.
            Path first = dir.resolve("log-1/meta.properties");
            Product.await("the cluster has an id", () -> Files.exists(first));
            Files.writeString(
                    Files.createDirectory(log).resolve("meta.properties"),
                    Files.readString(first)
                            .replace("node.id=1", "node.id=" + node)
                            .replaceAll("directory.id=.*", ""));
        }
        Path file = Files.writeString(dir.resolve("broker-" + node + ".properties"), """
                node.id=%s
                log.dirs=%s
                process.roles=%s
                listeners=%s
                advertised.listeners=%s
                controller.quorum.voters=1@127.0.0.1:%s
                controller.listener.names=CONTROLLER
                default.replication.factor=3
                min.insync.replicas=2
                offsets.topic.num.partitions=3
                group.initial.rebalance.delay.ms=0
                """.formatted(
                        node,
                        log,
                        controls ? "broker,controller" : "broker",
                        controls ? listener + ",CONTROLLER://127.0.0.1:" + controllerPort : listener,
                        controls ? listener + ",CONTROLLER://127.0.0.1:" + relay.port() : listener,
                        relay.port()));
        CLUSTER.start("kafka-" + node, List.of(QUICK_START), "rdmasim-service", "kafka", file);
        return address;
    }

    private static String start(String query) throws Exception {
        return Http.json(Http.post(runs + query, SCENARIO)).required("run_id").asText();
    }

    private static JsonNode state(String id) throws Exception {
        return Http.json(runs + "/" + id);
    }

    private static JsonNode ending(String id) throws Exception {
        Product.await(id + " has ended", () -> {
            boolean ended = !state(id).required("state").asText().equals("running");
            Thread.sleep(ended ? 0 : 1000);
            return ended;
        });
        return state(id);
    }

    private static void assertFinishesAsInOneProcess(String id) throws Exception {
        JsonNode ending = ending(id);
        assertThat(ending.required("state").asText()).as(ending.toString()).isEqualTo("finished");
        Product.assertSameResult(inOneProcess, ending.required("summary"));
    }

    private static void delete(String id) throws Exception {
        assertThat(Http.send("DELETE", runs + "/" + id, "").statusCode()).isEqualTo(204);
        assertThat(Http.get(runs + "/" + id).statusCode()).isEqualTo(404);
        assertThat(Http.json(runs).findValuesAsText("run_id")).doesNotContain(id);
    }

    /** Takes them off the work topic, as if their runner had died before it could post them. */
    private static void loseNodeShards(String... ids) throws Exception {
        try (Bus bus = new Bus(kafka);
                KafkaProducer<byte[], byte[]> producer = bus.producer()) {
            for (String id : ids) {
                byte[] key = Assignment.newBuilder()
                        .setRunId(id)
                        .setShard(NODE_SHARD)
                        .build()
                        .toByteArray();
                for (int partition = 0; partition < WorkBoard.PARTITIONS; partition++) {
                    producer.send(new ProducerRecord<>("rdmasim.work.node-service", partition, key, null))
                            .get();
                }
            }
        }
    }

    private static void killALeaderOf(String id) throws Exception {
        try (Bus bus = new Bus(kafka)) {
            String packets = bus.topicsOf(id).inbox(0).topic();
            assertThat(bus.admin()
                            .describeTopics(List.of(packets))
                            .allTopicNames()
                            .get()
                            .get(packets)
                            .partitions())
                    .anyMatch(partition -> partition.leader().id() == KILLED);
        }
        assertThat(state(id).required("state").asText()).isEqualTo("running");
        CLUSTER.get("kafka-" + KILLED).process().destroyForcibly();
    }
}
