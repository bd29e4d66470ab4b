package io.rdmasim.kafka;

import static java.util.Objects.requireNonNull;

import io.rdmasim.runtime.InfrastructureException;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The records of one partition, from its start. */
final class PartitionReader implements RecordSource {
    static final Duration POLL = Duration.ofMillis(200);

    private final TopicPartition partition;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private Iterator<ConsumerRecord<byte[], byte[]>> fetched = Collections.emptyIterator();
    private long nextOffset;
    private long endOffset = -1;

    PartitionReader(Bus bus, TopicPartition partition) {
        this.partition = partition;
        consumer = bus.reader(partition);
    }

    @Override
    public @Nullable ConsumerRecord<byte[], byte[]> poll(Duration wait) {
        try {
            if (!fetched.hasNext()) {
                fetched = consumer.poll(wait).records(partition).iterator();
            }
        } catch (OffsetOutOfRangeException e) {
            throw new InfrastructureException(
                    partition + " has been truncated: its records from offset " + nextOffset + " are missing");
        }
        ConsumerRecord<byte[], byte[]> record = fetched.hasNext() ? fetched.next() : null;
        if (record != null) {
            nextOffset = record.offset() + 1;
        }
        return record;
    }

    @Override
    public @Nullable ConsumerRecord<byte[], byte[]> nextStored() {
        if (endOffset < 0) {
            endOffset = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
        }
        Deadline deadline = new Deadline(Bus.FAILOVER);
        while (nextOffset < endOffset) {
            ConsumerRecord<byte[], byte[]> record = poll(POLL);
            if (record != null) {
                return record;
            }
            if (deadline.hasPassed()) {
                throw BrokerFailures.transientFailure(
                        "the broker stopped answering while " + partition + " was being read");
            }
        }
        return null;
    }

    @Override
    public InfrastructureException damaged(Exception cause) {
        return new InfrastructureException(
                "the record at offset " + (nextOffset - 1) + " of " + partition + " is damaged", cause);
    }

    @Override
    public void close() {
        Bus.dismiss(consumer);
    }
}
