package io.rdmasim.kafka;

import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.RunSpec;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.rounds.Parties;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import io.rdmasim.runtime.rounds.Splitter;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Writes records to Kafka for one shard, or for the runner. */
final class Publisher implements AutoCloseable {

    /**
     * How long to wait for an acknowledgement. This exceeds the producer's own limit of 2 minutes, and covers the case
     * in which a full heap has killed the producer's thread.
     */
    private static final Duration TO_ANSWER = Duration.ofSeconds(150);

    private final KafkaProducer<byte[], byte[]> producer;

    private final Runnable onRecord;

    private final Set<TopicPartition> begun = new HashSet<>();
    private final AtomicInteger unanswered = new AtomicInteger();
    private volatile Deadline answerDue = new Deadline(TO_ANSWER);
    private volatile @Nullable Thread flushing;
    private volatile @Nullable InfrastructureException failure;
    private long records;

    Publisher(Bus bus) {
        this(bus.producer(), () -> {});
    }

    Publisher(KafkaProducer<byte[], byte[]> producer, Runnable onRecord) {
        this.producer = producer;
        this.onRecord = onRecord;
    }

    void define(RunTopics topics, RunSpec spec) {
        new Splitter(Parties.RUNNER)
                .split(
                        Partition.CONTROL,
                        Parties.RUNNER,
                        0,
                        spec,
                        (key, value) -> send(topics.control(), RecordType.SPEC, key.toByteArray(), value));
    }

    void note(RunTopics topics, StatusNote.Builder note) {
        send(topics.status(), RecordType.NOTE, null, note.build().toByteArray());
    }

    void fail(RunTopics topics, String cause) {
        note(topics, StatusNote.newBuilder().setFailure(cause));
    }

    /** Writes a heartbeat, which is an empty note whose key names the shard. No other note has a key. */
    void heartbeat(RunTopics topics, int shard) {
        send(
                topics.status(),
                RecordType.NOTE,
                RecordKey.newBuilder().setSource(shard).build().toByteArray(),
                new byte[0]);
    }

    void send(TopicPartition partition, RecordType type, byte @Nullable [] key, byte @Nullable [] value) {
        send(partition, type.headers(), key, value);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps the failure, and check() throws it.
    void send(TopicPartition partition, List<Header> headers, byte @Nullable [] key, byte @Nullable [] value) {
        check();
        if (unanswered.get() == 0) {
            answerDue = new Deadline(TO_ANSWER);
        }
        unanswered.incrementAndGet();
        try {
            producer.send(
                    new ProducerRecord<>(partition.topic(), partition.partition(), key, value, headers),
                    (written, error) -> answered(partition, error));
        } catch (IllegalStateException | KafkaException e) {
            // An earlier write may have failed, and closed the producer, just now.
            check();
            throw e;
        }
        records++;
        onRecord.run();
        // Flush after a partition's first record. A leader that does not know a new partition yet refuses the first
        // batch. If it then accepts the second, it refuses the first for good, despite idempotence (KAFKA-15591).
        if (begun.add(partition)) {
            flush();
        }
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
        if (unanswered.get() > 0 && answerDue.hasPassed()) {
            throw BrokerFailures.transientFailure("a write has had no answer for " + TO_ANSWER.toSeconds() + " s");
        }
    }

    /** Waits until the broker has everything. */
    void flush() {
        flushing = Thread.currentThread();
        while (unanswered.get() > 0) {
            check();
            LockSupport.parkNanos(PartitionReader.POLL.toNanos());
        }
        flushing = null;
        check();
    }

    @Override
    public void close() {
        producer.close(Duration.ofSeconds(2));
    }

    /** Handles the result of a write. A failure closes the producer, because later records would leave a gap. */
    private void answered(TopicPartition partition, @Nullable Exception error) {
        if (error != null && failure == null) {
            failure = new InfrastructureException("cannot write to " + partition, error);
            producer.close(Duration.ZERO);
        }
        answerDue = new Deadline(TO_ANSWER);
        if (unanswered.decrementAndGet() == 0) {
            LockSupport.unpark(flushing);
        }
    }
}
