package io.rdmasim.kafka;

import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.proto.RecordKey;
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

    /** Returns the exception to throw when the record that was read last cannot be decoded. */
    RuntimeException damaged(Exception cause);

    /** The key of the record that was read last. */
    default RecordKey keyOf(ConsumerRecord<byte[], byte[]> record) {
        try {
            if (record.key() == null || record.value() == null) {
                throw new InvalidProtocolBufferException("it has no key or no value");
            }
            return RecordKey.parseFrom(record.key());
        } catch (InvalidProtocolBufferException e) {
            throw damaged(e);
        }
    }

    @Override
    void close();
}
