package io.rdmasim.runtime.rounds;

import com.google.protobuf.ByteString;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.StatusNote;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's log, as seen by the holder of one shard, which is the process that runs it. A partition keeps each writer's
 * records in order, but may delay them. Any call may throw to make the holder give up its shard.
 */
public interface ShardLog {
    /** What a topic holds. */
    enum Topic {
        /** An inbox for each shard. */
        PACKETS,
        /** What each shard has observed. */
        EVENTS,
        /** The run's definition, its amendments and each shard's result; and, in a second partition, the status notes. */
        CONTROL
    }

    /** One ordered sequence of records. The control topic has two, and {@code shard} is their number. */
    record Partition(Topic topic, int shard) {
        public static final Partition CONTROL = new Partition(Topic.CONTROL, 0);
        public static final Partition STATUS = new Partition(Topic.CONTROL, 1);

        /** Lists a run's partitions. {@link #CONTROL} is last, because readers assume that a run exists once its definition does. */
        public static List<Partition> all(int shards) {
            return Stream.concat(
                            IntStream.range(0, shards).boxed().flatMap(shard -> Stream.of(inbox(shard), events(shard))),
                            Stream.of(STATUS, CONTROL))
                    .toList();
        }

        public static Partition inbox(int shard) {
            return new Partition(Topic.PACKETS, shard);
        }

        public static Partition events(int shard) {
            return new Partition(Topic.EVENTS, shard);
        }
    }

    /** A record, or a whole message with the key of its last record. */
    record Entry(RecordKey key, ByteString value) {}

    /** Reads what a partition held when the cursor was opened. */
    interface Cursor {
        /** Returns the next record, or null after the last. */
        @Nullable
        Entry next();
    }

    void append(Partition partition, RecordKey key, byte[] value);

    /** Waits until all that was appended is stored. */
    void flush();

    /** Waits for the next record of the shard's inbox, which is read from its start. */
    Entry await();

    /** As {@link #await}, but null if nothing comes within this time. */
    @Nullable
    Entry poll(Duration wait);

    /** Opens a cursor for finding the records of the shard's earlier holders. It may be empty if there were none. */
    Cursor stored(Partition partition);

    /** Publishes a status note for observers of the run. Notes never affect the run's result. */
    void note(StatusNote.Builder note);

    /** Throws if the shard is to be given up. */
    void checkWanted();

    /** Returns the partition's name for use in error messages. */
    String nameOf(Partition partition);

    /** Returns the exception to throw when the inbox record that was read last cannot be decoded. */
    RuntimeException damaged(Exception cause);
}
