package io.rdmasim.bus;

import com.google.protobuf.MessageLite;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.StatusNote;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Writes for one shard, or for the runner. It numbers the records of each partition and cuts long messages into parts. */
final class Publisher implements AutoCloseable {
    static final int RUNNER = -1;
    static final int PART_BYTES = 512 << 10;

    private final KafkaProducer<byte[], byte[]> producer;
    private final int source;
    private final Runnable onRecord;
    private final Map<TopicPartition, Long> sequences = new HashMap<>();
    private volatile @Nullable InfrastructureException failure;
    private long records;

    Publisher(Bus bus, int source, Runnable onRecord) {
        producer = bus.producer();
        this.source = source;
        this.onRecord = onRecord;
    }

    void publish(TopicPartition partition, int destination, long round, MessageLite message) {
        byte[] bytes = message.toByteArray();
        int parts = Math.max(1, (bytes.length + PART_BYTES - 1) / PART_BYTES);
        for (int part = 0; part < parts; part++) {
            RecordKey key = RecordKey.newBuilder()
                    .setRound(round)
                    .setSource(source)
                    .setDestination(destination)
                    .setSequence(sequences.merge(partition, 1L, Long::sum) - 1)
                    .setPart(part)
                    .setMoreParts(part < parts - 1)
                    .build();
            send(
                    partition,
                    key.toByteArray(),
                    parts == 1
                            ? bytes
                            : Arrays.copyOfRange(
                                    bytes, part * PART_BYTES, Math.min(bytes.length, (part + 1) * PART_BYTES)));
        }
    }

    void note(RunTopics topics, StatusNote.Builder note) {
        send(topics.status(), null, note.build().toByteArray());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps the failure, and check() throws it.
    void send(TopicPartition partition, byte @Nullable [] key, byte @Nullable [] value) {
        check();
        producer.send(new ProducerRecord<>(partition.topic(), partition.partition(), key, value), (written, error) -> {
            if (error != null) {
                failure = new InfrastructureException("cannot write to " + partition, error);
            }
        });
        records++;
        onRecord.run();
    }

    long records() {
        return records;
    }

    /** Throws if any earlier write has failed. */
    void check() {
        InfrastructureException failed = failure;
        if (failed != null) {
            throw failed;
        }
    }

    /** Waits until the broker has everything. */
    void flush() {
        producer.flush();
        check();
    }

    @Override
    public void close() {
        producer.close(Duration.ofSeconds(2));
    }
}
