package io.rdmasim.bus;

import com.google.protobuf.MessageLite;
import io.rdmasim.proto.StatusNote;
import java.time.Duration;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Writes for one shard, or for the runner. */
final class Publisher implements AutoCloseable {
    static final int RUNNER = -1;

    private final KafkaProducer<byte[], byte[]> producer;

    private final Runnable onRecord;
    private final Splitter splitter;
    private volatile @Nullable InfrastructureException failure;
    private long records;

    Publisher(Bus bus, int source, Runnable onRecord) {
        producer = bus.producer();
        splitter = new Splitter(source);
        this.onRecord = onRecord;
    }

    void publish(TopicPartition partition, int destination, long round, MessageLite message) {
        splitter.split(partition, destination, round, message, (key, value) -> send(partition, key, value));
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
