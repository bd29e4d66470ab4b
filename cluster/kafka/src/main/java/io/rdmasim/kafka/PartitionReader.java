package io.rdmasim.kafka;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.LogRecord;
import io.rdmasim.runtime.recorded.RecordSource;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The records of one partition, from its start. */
final class PartitionReader implements RecordSource {
    static final Duration POLL = Duration.ofMillis(200);

    /** How long a read of stored records goes without an answer before it asks whether the run has been deleted. */
    private static final Duration SILENCE = Duration.ofSeconds(1);

    private final Bus bus;
    private final RunTopics topics;
    private final TopicPartition partition;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private Iterator<ConsumerRecord<byte[], byte[]>> fetched = Collections.emptyIterator();
    private long nextOffset;
    private long endOffset = -1;

    PartitionReader(Bus bus, RunTopics topics, TopicPartition partition) {
        this.bus = bus;
        this.topics = topics;
        this.partition = partition;
        consumer = bus.reader(partition);
    }

    @Override
    public @Nullable LogRecord poll(Duration wait) {
        try {
            if (!fetched.hasNext()) {
                fetched = consumer.poll(wait).records(partition).iterator();
            }
        } catch (OffsetOutOfRangeException e) {
            throw new InfrastructureException(
                    partition + " has been truncated: its records from offset " + nextOffset + " are missing");
        }
        if (!fetched.hasNext()) {
            return null;
        }
        ConsumerRecord<byte[], byte[]> record = fetched.next();
        nextOffset = record.offset() + 1;
        if (record.value() == null) {
            throw damaged(new InvalidProtocolBufferException("it has no value"));
        }
        return new LogRecord(
                record.key() == null ? null : UnsafeByteOperations.unsafeWrap(record.key()),
                UnsafeByteOperations.unsafeWrap(record.value()));
    }

    @Override
    public @Nullable LogRecord nextStored() {
        if (endOffset < 0) {
            endOffset = askEndOffset();
        }
        Deadline deadline = new Deadline(Bus.FAILOVER);
        while (nextOffset < endOffset) {
            LogRecord record = poll(SILENCE);
            if (record != null) {
                return record;
            }
            checkWorthWaiting(deadline);
        }
        return null;
    }

    /** Skips to the last record that is stored now, and returns it. Returns null if the partition is empty. */
    @Nullable
    LogRecord lastStored() {
        endOffset = askEndOffset();
        nextOffset = Math.max(0, endOffset - 1);
        consumer.seek(partition, nextOffset);
        return nextStored();
    }

    @Override
    public InfrastructureException damaged(Exception cause) {
        return new InfrastructureException(
                "the record at offset " + (nextOffset - 1) + " of " + partition + " is damaged", cause);
    }

    @Override
    public void close() {
        Bus.closeAtOnce(consumer);
    }

    /** The wait doubles with each attempt, so that a slow broker can still answer one. */
    private long askEndOffset() {
        Deadline deadline = new Deadline(Bus.FAILOVER);
        for (Duration wait = SILENCE; ; wait = deadline.cap(wait.multipliedBy(2))) {
            try {
                return requireNonNull(
                        consumer.endOffsets(List.of(partition), wait).get(partition));
            } catch (TimeoutException e) {
                checkWorthWaiting(deadline);
            }
        }
    }

    /** A consumer reports no error for a topic that has been deleted. It waits for the topic, as it does for a lost broker. */
    private void checkWorthWaiting(Deadline deadline) {
        topics.checkNotDeleted(bus);
        if (deadline.hasPassed()) {
            throw BrokerFailures.transientFailure(
                    "the broker stopped answering while " + partition + " was being read");
        }
    }
}
