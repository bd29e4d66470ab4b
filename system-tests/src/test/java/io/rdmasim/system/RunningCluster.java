package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import io.rdmasim.kafka.Bus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** What {@code rdmasim up} starts, for one class of tests. */
final class RunningCluster {
    private final Path dir;

    RunningCluster(Path dir, Object... options) throws Exception {
        this.dir = dir;
        rdmasim(Stream.concat(Stream.of("up", "--detach", "--free-ports", "--dir", dir), Stream.of(options))
                        .toArray())
                .expect(0);
    }

    JsonNode description() throws IOException {
        return Json.read(dir.resolve("cluster.json"));
    }

    String kafka() throws IOException {
        return description().required("kafka").asText();
    }

    /** Of the first process of a role. */
    String url(String role) throws IOException {
        return first(role).required("url").asText();
    }

    ProcessHandle process(String role) throws IOException {
        return ProcessHandle.of(first(role).required("pid").asLong()).orElseThrow();
    }

    /** The run's state, as the runner gives it. */
    JsonNode run(String id) throws Exception {
        return Http.json(url("scenario-runner") + "/api/runs/" + id);
    }

    /** Waits until the run has gone on from where it is now. */
    void awaitProgress(String id) throws Exception {
        double before = run(id).required("simulated_s").asDouble();
        Product.await(
                "the run goes on from " + before,
                () -> run(id).required("simulated_s").asDouble() > before);
    }

    /** The id that {@code run --kafka} prints, once the run is under way. */
    static String idOf(Product.Running run) throws Exception {
        Product.await("the run is under way", () -> Files.readString(run.err()).matches("(?s).*simulated \\S*[1-9].*"));
        return Pattern.compile("run (\\S+) on the services")
                .matcher(Files.readString(run.err()))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    /** Reads all that a partition holds now. */
    List<ConsumerRecord<byte[], byte[]>> records(TopicPartition partition) throws IOException {
        try (Bus bus = new Bus(kafka());
                KafkaConsumer<byte[], byte[]> reader = bus.reader(partition)) {
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            for (long end = reader.endOffsets(List.of(partition)).get(partition); reader.position(partition) < end; ) {
                reader.poll(Duration.ofSeconds(1)).forEach(records::add);
            }
            return records;
        }
    }

    void down() throws Exception {
        List<JsonNode> pids =
                Files.exists(dir.resolve("cluster.json")) ? description().findValues("pid") : List.of();
        rdmasim("down", "--dir", dir).expect(0);
        assertThat(pids)
                .isNotEmpty()
                .noneMatch(pid -> ProcessHandle.of(pid.asLong()).isPresent());
        assertThat(dir.resolve("cluster.json")).doesNotExist();
    }

    private JsonNode first(String role) throws IOException {
        JsonNode processes = description().required("processes");
        return processes.get(processes.findValuesAsText("role").indexOf(role));
    }
}
