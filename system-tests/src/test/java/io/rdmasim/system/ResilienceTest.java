package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.Role;
import io.rdmasim.kafka.WorkBoard;
import io.rdmasim.proto.Assignment;
import io.rdmasim.runtime.recorded.RecordedRun;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes are killed, frozen and added in mid-run. Each run is held to a crawl meanwhile, and then let go. */
@Tag("slow")
class ResilienceTest {
    private static final String SMALL = "scenarios/small-storm.yaml";

    @TempDir
    static Path shared;

    private static RunningCluster cluster;
    private static String kafka;
    private static JsonNode undisturbed;

    @TempDir
    Path dir;

    private Product.Running run;
    private String id;

    @BeforeAll
    static void up() throws Exception {
        cluster = new RunningCluster(shared.resolve("cluster"), "--node-services", 2);
        kafka = cluster.kafka();
        undisturbed = Product.run(SMALL, shared.resolve("local"));
    }

    @AfterAll
    static void down() throws Exception {
        cluster.down();
    }

    @BeforeEach
    void start() throws Exception {
        run = Product.start("run", SMALL, "--kafka", kafka, "--out", dir.resolve("run"), "--pace", 0.1);
        id = RunningCluster.idOf(run);
    }

    @AfterEach
    void leaveNothing() throws Exception {
        run.process().destroyForcibly();
        for (String role : List.of("switch-service", "sm-service", "node-service")) {
            Product.await(
                    role + " has let go",
                    () -> Http.isReady(cluster.url(role))
                            && Http.json(cluster.url(role) + "/api/shards").isEmpty());
        }
    }

    /** The hub dies after a live fault, so its successor must put that at the same time. */
    @Test
    void everyServiceAndTheRunnerAreKilled() throws Exception {
        rdmasim("inject", "--kafka", kafka, id, "{do: port-down, hosts: h7, for: 2s}")
                .expect(0);
        cluster.awaitProgress(id);
        run.process().destroyForcibly();
        List<ProcessHandle> victims = new ArrayList<>();
        for (String role : List.of("switch-service", "sm-service", "node-service", "scenario-runner")) {
            victims.add(cluster.process(role));
        }
        victims.forEach(ProcessHandle::destroyForcibly);
        rdmasim("inject", "--kafka", kafka, id, "--pace", 0).expect(0);
        rdmasim("attach", "--kafka", kafka, id, "--out", dir.resolve("attached"))
                .expect(0);
        JsonNode survived = Json.read(dir.resolve("attached/summary.json"));
        Product.assertSameResult(survived, Product.run(dir.resolve("attached/scenario.yaml"), dir.resolve("again")));
        assertThat(survived.required("digest")).isNotEqualTo(undisturbed.required("digest"));
        LogTopic.assertHoldsEventsOf(dir.resolve("again"), kafka, id);
        assertThat(victims).noneMatch(ProcessHandle::isAlive);
        Product.await("the runner is back", () -> Http.isReady(cluster.url("scenario-runner")));
        assertThat(cluster.run(id).at("/summary/digest")).isEqualTo(survived.required("digest"));
    }

    @Test
    void theBrokerIsKilled() throws Exception {
        ProcessHandle broker = cluster.process("kafka");
        broker.destroyForcibly();
        Product.await(
                "the broker is back",
                () -> !Files.readString(shared.resolve("cluster/cluster.json")).contains(": " + broker.pid() + ",")
                        && rdmasim("runs", "--kafka", kafka).status() == 0);
        finishesUndisturbed();
    }

    @Test
    void aFrozenServiceWakesAfterItsShardHasMoved() throws Exception {
        long frozen = cluster.process("node-service").pid();
        Product.command("sh", "-c", "kill -STOP " + frozen).expect(0);
        try {
            JsonNode processes = cluster.description().required("processes");
            String other = processes
                    .get(processes.findValuesAsText("role").lastIndexOf("node-service"))
                    .required("url")
                    .asText();
            Product.await(
                    "the other service has both shards",
                    () -> Http.json(other + "/api/shards").size() == 2);
            cluster.awaitProgress(id);
        } finally {
            Product.command("sh", "-c", "kill -CONT " + frozen).expect(0);
        }
        cluster.awaitProgress(id);
        finishesUndisturbed();
    }

    /** As by a long collection. If it started over, it would come to the same pause again. */
    @Test
    void aFrozenServiceThatNobodyRelievedGoesOnFromWhereItWas() throws Exception {
        long frozen = cluster.process("sm-service").pid();
        Product.command("sh", "-c", "kill -STOP " + frozen).expect(0);
        try (Bus bus = new Bus(kafka)) {
            Product.await("its group has given it up", () -> List.of().equals(WorkBoard.services(bus, Role.SM)));
        } finally {
            Product.command("sh", "-c", "kill -CONT " + frozen).expect(0);
        }
        Path log = shared.resolve("cluster/logs/sm-service-1.log");
        Product.await("it has noticed", () -> Files.readString(log).contains("silent for too long"));
        finishesUndisturbed();

        assertThat(Files.readAllLines(log))
                .filteredOn(line -> line.contains("taking shard") && line.contains(id))
                .hasSize(1);
    }

    @Test
    void aServiceIsAddedAndRemoved() throws Exception {
        Product.Running added = Product.startCommand(
                "env",
                "RDMASIM_KAFKA=" + kafka,
                "QUARKUS_HTTP_PORT=0",
                Product.executable().resolveSibling("rdmasim-service"),
                "switch-service");
        try (Bus bus = new Bus(kafka)) {
            Product.await(
                    "it has joined",
                    () -> Objects.requireNonNullElse(WorkBoard.services(bus, Role.SWITCH), List.of())
                                    .size()
                            == 2);
            cluster.process("switch-service").destroy();
            Product.await("it has the hub", () -> Files.readString(added.out()).contains("taking shard 0"));
            cluster.awaitProgress(id);
        } finally {
            added.process().destroy();
            added.await();
        }
        finishesUndisturbed();
    }

    @Test
    void anotherRunGoesOnBesideIt() throws Exception {
        Product.assertSameResult(
                Product.run(SMALL, dir.resolve("beside"), "--seed", 2, "--kafka", kafka),
                Product.run(SMALL, dir.resolve("local"), "--seed", 2));
        assertThat(cluster.run(id).required("state").asText()).isEqualTo("running");
        finishesUndisturbed();
    }

    @Test
    void aDamagedRecordEndsTheRunAndIsNamed() throws Exception {
        try (Bus bus = new Bus(kafka);
                KafkaProducer<byte[], byte[]> producer = bus.producer()) {
            producer.send(new ProducerRecord<>(bus.topicsOf(id).inbox(1).topic(), 1, new byte[] {-1}, new byte[] {1}))
                    .get();
        }
        assertThat(run.await().expect(3).err())
                .containsPattern("shard 1 failed on .* the record at offset \\d+ of .*packets-1 is damaged");
    }

    /** A service that starts the shard again finds the run's specification to be of another model. */
    @Test
    void aMismatchedVersionIsNamed() throws Exception {
        Path old = Product.CHECKOUT.resolve("system-tests/src/test/resources/export-format-1-model-5.rdmasim");
        rdmasim("import", old, "--kafka", kafka, "--id", "old").expect(0);
        assertThat(rdmasim("attach", "--kafka", kafka, "old", "--out", dir.resolve("old"))
                        .expect(3)
                        .err())
                .contains("model version 5");
        try (Bus bus = new Bus(kafka);
                KafkaProducer<byte[], byte[]> producer = bus.producer();
                RecordedRun imported = bus.openRun("old")) {
            producer.send(new ProducerRecord<>(
                            "rdmasim.work.node-service",
                            0,
                            Assignment.newBuilder()
                                    .setRunId("old")
                                    .setShard(1)
                                    .build()
                                    .toByteArray(),
                            new byte[0]))
                    .get();
            Product.await("a service refuses it", () -> imported.status().failure() != null);
            assertThat(imported.status().failure())
                    .contains("node-service", "the run has model version 5, but this release has");
        }
        finishesUndisturbed();
    }

    @Test
    void anInterruptKeepsTheEventsAndStopsTheShards() throws Exception {
        Product.await(
                "connections are up",
                () -> cluster.run(id).required("simulated_s").asDouble() > 0.3);
        run.process().destroy();
        assertThat(run.await().err()).contains("interrupted; what was recorded is kept");
        assertThat(rdmasim("events", dir.resolve("run"), "--type", "connection.established")
                        .expect(0)
                        .out())
                .isNotEmpty();
        assertThat(dir.resolve("run/summary.json")).doesNotExist();
        assertThat(cluster.run(id).required("error").asText()).isEqualTo("the runner was interrupted");
    }

    @Test
    void aRunThatIsDeletedByForceIsLetGo() throws Exception {
        run.process().destroyForcibly();
        assertThat(rdmasim("runs", "--kafka", kafka, "--delete", id).expect(2).err())
                .contains("has not ended");
        rdmasim("runs", "--kafka", kafka, "--delete", id, "--force").expect(0);
    }

    private void finishesUndisturbed() throws Exception {
        rdmasim("inject", "--kafka", kafka, id, "--pace", 0).expect(0);
        run.await().expect(0);
        Product.assertSameResult(undisturbed, Json.read(dir.resolve("run/summary.json")));
        assertThat(dir.resolve("run/events.pb.gz")).hasSameBinaryContentAs(shared.resolve("local/events.pb.gz"));
        assertThat(dir.resolve("run/series.csv")).hasSameBinaryContentAs(shared.resolve("local/series.csv"));
        LogTopic.assertHoldsEventsOf(shared.resolve("local"), kafka, id);
    }
}
