package io.rdmasim.runtime.recorded;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.proto.RecordKey;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The records of one partition, from its start. */
public interface RecordSource extends AutoCloseable {
    /** The next record, or null if none comes within this time. */
    @Nullable
    LogRecord poll(Duration wait);

    /** The next record, or null after the last one that was there at the first call. */
    @Nullable
    LogRecord nextStored();

    /** Returns the exception to throw when the record that was read last cannot be decoded. */
    RuntimeException damaged(Exception cause);

    /** The key of the record that was read last. */
    default RecordKey keyOf(LogRecord record) {
        ByteString key = record.key();
        try {
            if (key == null) {
                throw new InvalidProtocolBufferException("it has no key");
            }
            return RecordKey.parseFrom(key);
        } catch (InvalidProtocolBufferException e) {
            throw damaged(e);
        }
    }

    @Override
    void close();
}
