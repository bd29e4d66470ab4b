package io.rdmasim.bus;

import java.time.Duration;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The records of one partition, from its start. */
interface RecordSource extends AutoCloseable {
    /** The next record, or null if none comes within this time. */
    @Nullable
    ConsumerRecord<byte[], byte[]> poll(Duration wait);

    /** The next record, or null after the last one that was there at the first call. */
    @Nullable
    ConsumerRecord<byte[], byte[]> nextStored();

    /** For the record that was read last. */
    RuntimeException damaged(Exception cause);

    @Override
    void close();
}
