package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.formats.run.RunListener;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.BusSettings;
import io.rdmasim.kafka.LiveRun;
import io.rdmasim.kafka.RunImport;
import io.rdmasim.kafka.RunTopics;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.ExportFile;
import io.rdmasim.runtime.recorded.LogRecord;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import io.rdmasim.sim.event.Observation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Whoever is reading a run when it is deleted is told so, whatever state the run was in. */
@Tag("slow")
@Timeout(120)
class DeletedRunTest {
    private static final ManualCluster CLUSTER = new ManualCluster();
    private static final Path EXPORT =
            Product.CHECKOUT.resolve("system-tests/src/test/resources/release-0.1.0/infiniband.rdmasim");

    @TempDir
    static Path dir;

    private static Bus bus;

    @BeforeAll
    static void startBroker() throws Exception {
        String address = CLUSTER.startBroker(dir.resolve("log"));
        // A fetch brings one record, so most of a run is still on the broker when its first event has been read.
        Map<String, String> oneByOne = Map.of("batch.size", "0", "fetch.max.bytes", "1");
        bus = new Bus(address, new BusSettings(oneByOne, "rdmasim", Optional.empty(), List.of()));
    }

    @AfterAll
    static void stopBroker() throws Exception {
        bus.close();
        CLUSTER.down();
    }

    @Test
    void aFollowerOfAFinishedRunThatHasReadNoEventYet() {
        RunTopics topics = store("unread");
        try (LiveRun live = new LiveRun(bus, topics.runId())) {
            topics.delete(bus);
            assertToldOfDeletion(() -> live.await(RunListener.of(event -> {})));
        }
    }

    @Test
    void aFollowerInTheMiddleOfAFinishedRun() {
        RunTopics topics = store("finished");
        try (LiveRun live = new LiveRun(bus, topics.runId())) {
            assertToldOfDeletion(() -> live.await(deletingAtFirstEvent(topics)));
        }
    }

    @Test
    void aFollowerInTheMiddleOfAFailedRun() throws Exception {
        RunTopics topics = storeUnfinished("failed");
        append(
                topics,
                Partition.STATUS,
                List.of(new LogRecord(
                        null,
                        StatusNote.newBuilder()
                                .setFailure("out of memory")
                                .build()
                                .toByteString())));
        try (LiveRun live = new LiveRun(bus, topics.runId())) {
            RunListener deleting = deletingAtFirstEvent(topics);
            assertToldOfDeletion(() -> live.await(new RunListener() {
                @Override
                public void observed(Observation observation) {
                    if (live.status().failure() != null) {
                        deleting.observed(observation);
                    } else {
                        // A slow listener ends the step, so the follower reads of the failure before the events run
                        // out.
                        LockSupport.parkNanos(Duration.ofMillis(250).toNanos());
                    }
                }

                @Override
                public void reached(long time) {}
            }));
        }
    }

    /** Nobody holds a shard, so no note announces the deletion. The page and the event stream follow a run in this way. */
    @Test
    void aFollowerThatStepsThroughARunWithoutHolders() throws Exception {
        RunTopics topics = storeUnfinished("unheld");
        try (LiveRun live = new LiveRun(bus, topics.runId())) {
            assertThat(live.step(RunListener.of(event -> {}))).isTrue();
            topics.delete(bus);
            assertToldOfDeletion(() -> {
                while (live.step(RunListener.of(event -> {}))) {}
            });
        }
    }

    @Test
    void anExportWhoseRunIsHalfDeleted() throws Exception {
        RunTopics topics = store("exported");
        Path file = dir.resolve("exported.rdmasim");
        try (RecordedRun run = bus.openRun(topics.runId())) {
            bus.admin().deleteTopics(List.of(topics.inbox(0).topic())).all().get();
            assertToldOfDeletion(() -> ExportFile.write(run, file));
        }
        assertThat(file).doesNotExist();
    }

    private static RunTopics store(String runId) {
        try (RecordedRun run = ExportFile.open(EXPORT)) {
            RunImport.load(run, bus, runId);
        }
        return bus.topicsOf(runId);
    }

    /** Stores the definition and the events, but no result and no status note. */
    private static RunTopics storeUnfinished(String runId) throws Exception {
        RunTopics topics = bus.topicsOf(runId);
        try (RecordedRun run = ExportFile.open(EXPORT)) {
            topics.create(bus, run.map().count());
            append(topics, Partition.CONTROL, records(run, Partition.CONTROL).subList(0, 1));
            for (int shard = 0; shard < run.map().count(); shard++) {
                append(topics, Partition.events(shard), records(run, Partition.events(shard)));
            }
        }
        return topics;
    }

    private static List<LogRecord> records(RecordedRun run, Partition partition) {
        List<LogRecord> records = new ArrayList<>();
        run.forEachRecord(partition, records::add);
        return records;
    }

    private static void append(RunTopics topics, Partition partition, List<LogRecord> records) throws Exception {
        TopicPartition to = topics.onKafka(partition);
        try (KafkaProducer<byte[], byte[]> producer = bus.producer()) {
            for (LogRecord record : records) {
                byte[] key = record.key() == null ? null : record.key().toByteArray();
                producer.send(new ProducerRecord<>(
                                to.topic(), to.partition(), key, record.value().toByteArray()))
                        .get();
            }
        }
    }

    private static RunListener deletingAtFirstEvent(RunTopics topics) {
        AtomicBoolean deleted = new AtomicBoolean();
        return RunListener.of(event -> {
            if (!deleted.getAndSet(true)) {
                topics.delete(bus);
            }
        });
    }

    private static void assertToldOfDeletion(ThrowingCallable reading) {
        assertThatThrownBy(reading)
                .isInstanceOf(InfrastructureException.class)
                .hasMessageStartingWith("the run was deleted");
    }
}
