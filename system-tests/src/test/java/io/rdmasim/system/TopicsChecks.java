package io.rdmasim.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Message;
import io.rdmasim.formats.Json;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.CommandSender;
import io.rdmasim.kafka.KafkaRun;
import io.rdmasim.kafka.LiveRun;
import io.rdmasim.sim.observe.Detail;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ordinary Kafka tools can read a run. A test class lends its cluster, which must have the tests' own apps. */
abstract class TopicsChecks {
    private static final Path PAGE = Product.CHECKOUT.resolve("docs/topics.md");

    private final RunningCluster cluster;

    @TempDir
    Path scratch;

    TopicsChecks(RunningCluster cluster) {
        this.cluster = cluster;
    }

    @Test
    void theManualsCommandsPrintWhatItShows() throws Exception {
        LogTopic.requireKcat();
        Product.require(
                Product.succeeds("sh", "-c", "command -v protoc && command -v jq"), "protoc or jq is not installed");
        Path home = Product.executable().getParent().getParent();
        for (String name : List.of("rdmasim", "proto")) {
            Files.createSymbolicLink(scratch.resolve(name), home.resolve(name));
        }
        String setUp = ManualTest.blocks(PAGE, "sh")
                .get(0)
                .replace("./rdmasim up --detach\n", "")
                .replace("127.0.0.1:9092", cluster.kafka());
        type(setUp);
        String variables = setUp.replaceAll("(?m)^\\./.*", "");

        String[] steps =
                String.join("", ManualTest.blocks(PAGE, "console")).substring(2).split("\n\\$ ", -1);
        assertThat(steps).hasSizeGreaterThan(4);
        for (String step : steps) {
            List<String> shown = step.lines().toList();
            assertThat(type(variables + shown.get(0)).lines().toList())
                    .as(shown.get(0))
                    .containsAll(shown.subList(1, shown.size()));
        }

        Path run = scratch.resolve("runs/storm");
        String id = Json.read(run.resolve("summary.json")).required("run_id").asText();
        LogTopic.assertHoldsEventsOf(run, cluster.kafka(), id);
        List<String> log = LogTopic.read(cluster.kafka(), id, "%s\\n");
        assertThat(Files.readAllLines(scratch.resolve("events.jsonl"))).isEqualTo(log);

        // The manual's filter must also cope with two writers whose records interleave.
        Files.write(
                scratch.resolve("repeated"),
                Stream.of(0, 1, 2, 1, 3, 2, 3, 4).map(log::get).toList());
        type(steps[1].replaceFirst("kcat[^|]*", "cat repeated "));
        assertThat(Files.readAllLines(scratch.resolve("events.jsonl"))).isEqualTo(log.subList(0, 5));
    }

    @Test
    void everyProtobufRecordIsWhatItsHeadersSayAndTracedEventsStayOutOfTheLog() throws Exception {
        ScenarioFile file = ScenarioFile.of(new ScenarioText(
                "{duration: 1h, fabric: {topology: 'star:3', timing: coarse}, apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1}]}",
                null));
        BitSet everyNode = new BitSet();
        everyNode.set(0, file.scenario().topology().nodes().size());
        Set<String> types = new TreeSet<>();
        try (Bus bus = new Bus(cluster.kafka())) {
            new KafkaRun(bus, "headed", file, new Detail(everyNode, new BitSet()), 1).start();
            CommandSender remote = new CommandSender(bus, "headed");
            assertThat(remote.inject("{do: crash, hosts: h1, for: 1s}")).isPresent();
            remote.setPace(0);
            try (LiveRun live = new LiveRun(bus, "headed")) {
                live.await(RunListener.of(event -> {}));
            }
            Set<String> topics =
                    Set.of("rdmasim.run.headed.packets", "rdmasim.run.headed.events", "rdmasim.run.headed.control");
            for (String topic : topics) {
                int partitions = bus.admin()
                        .describeTopics(List.of(topic))
                        .allTopicNames()
                        .get()
                        .get(topic)
                        .partitions()
                        .size();
                for (int partition = 0; partition < partitions; partition++) {
                    for (ConsumerRecord<byte[], byte[]> record :
                            cluster.records(new TopicPartition(topic, partition))) {
                        types.add(checkedType(record, record.value()));
                    }
                }
            }
            for (ConsumerRecord<byte[], byte[]> record :
                    cluster.records(new TopicPartition("rdmasim.work.sm-service", 0))) {
                types.add(checkedType(record, record.key()));
            }
        }

        List<String> documented = Pattern.compile("(?m)^\\|[^|]*\\| `(rdmasim\\.[A-Z]\\w+)`")
                .matcher(Files.readString(PAGE))
                .results()
                .map(row -> row.group(1))
                .toList();
        assertThat(types).containsExactlyInAnyOrderElementsOf(documented);
        LogTopic.requireKcat();
        assertThat(String.join("\n", LogTopic.read(cluster.kafka(), "headed", "%s\\n")))
                .contains("connection.established", "fault.begin")
                .doesNotContain("icm_send_req");
    }

    @Test
    void theLogOfARunThatFailsHoldsTheFailureAndCutsALongLine() throws Exception {
        LogTopic.requireKcat();
        Path scenario = Files.writeString(
                scratch.resolve("verbose.yaml"),
                "{duration: 1s, fabric: {topology: 'star:2', timing: coarse}, apps: [{app: io.rdmasim.system.VerboseApp, hosts: h1}]}");
        String id = Product.rdmasim(
                        "run",
                        scenario,
                        "--classpath",
                        OwnAppTest.TEST_CLASSES,
                        "--kafka",
                        cluster.kafka(),
                        "--out",
                        scratch.resolve("run"))
                .expect(1)
                .err()
                .replaceFirst("(?s).*run (\\S+) on the services.*", "$1");

        Product.await(
                "the log has the failure",
                () -> LogTopic.read(cluster.kafka(), id, "%s\\n").stream()
                        .anyMatch(line -> line.contains("\"app.fail\"")));
        assertThat(LogTopic.read(cluster.kafka(), id, "%s\\n"))
                .filteredOn(line -> line.contains("app.print"))
                .singleElement()
                .asString()
                .endsWith("\"text\":\"" + "x".repeat(65_536) + "\",\"truncated\":true}");
    }

    /** Decodes a message as the type that its record's header names, and returns that name. */
    private static String checkedType(ConsumerRecord<byte[], byte[]> record, byte[] message) throws Exception {
        String type = new String(record.headers().lastHeader("type").value(), UTF_8);
        assertThat(record.headers().lastHeader("version").value())
                .asString(UTF_8)
                .isEqualTo("1");
        Message parsed = (Message) Class.forName("io." + type.replace(".", ".proto."))
                .getMethod("parseFrom", byte[].class)
                .invoke(null, (Object) message);
        assertThat(parsed.getDescriptorForType().getFullName()).isEqualTo(type);
        assertThat(parsed.getUnknownFields().asMap())
                .as("fields that a %s does not have", type)
                .isEmpty();
        return type;
    }

    private String type(String commands) throws Exception {
        return Product.command("env", "-C", scratch, "bash", "-e", "-o", "pipefail", "-c", commands)
                .expect(0)
                .out();
    }
}
