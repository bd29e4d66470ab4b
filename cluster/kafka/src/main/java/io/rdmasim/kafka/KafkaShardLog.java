package io.rdmasim.kafka;

import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.runtime.recorded.LogRecord;
import io.rdmasim.runtime.recorded.RecordSource;
import io.rdmasim.runtime.rounds.ShardLog;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The {@link ShardLog} of one shard, backed by the run's Kafka topics. */
final class KafkaShardLog implements ShardLog, AutoCloseable {
    private final Bus bus;
    private final RunTopics topics;
    private final Publisher publisher;
    private final Runnable checkWanted;
    private final Runnable beforeResult;
    private final boolean takenOver;
    private final LongAdder waitedNanos;
    private final PartitionReader inbox;
    private final Set<PartitionReader> openCursors = new HashSet<>();

    /** What the log needs to know of the holder. {@code checkWanted} throws if it is to give its shard up. {@code beforeResult} returns once the shard's result may be written. */
    record Holder(
            int shard, boolean takenOver, Runnable checkWanted, Runnable beforeResult, ServiceCounters counters) {}

    KafkaShardLog(Bus bus, RunTopics topics, Publisher publisher, Holder holder) {
        this.bus = bus;
        this.topics = topics;
        this.publisher = publisher;
        checkWanted = holder.checkWanted;
        beforeResult = holder.beforeResult;
        takenOver = holder.takenOver;
        waitedNanos = holder.counters.adder(ServiceCounters.WAITED_NS);
        inbox = new PartitionReader(bus, topics, topics.inbox(holder.shard));
    }

    @Override
    public void append(Partition partition, RecordKey key, byte[] value) {
        RecordType type = RecordType.of(partition, key);
        if (type == RecordType.RESULT) {
            beforeResult.run();
        }
        publisher.send(topics.onKafka(partition), type, key.toByteArray(), value);
    }

    @Override
    public void flush() {
        publisher.flush();
    }

    @Override
    public Entry await() {
        long since = System.nanoTime();
        Entry entry;
        do {
            entry = poll(PartitionReader.POLL);
        } while (entry == null);
        waitedNanos.add(System.nanoTime() - since);
        return entry;
    }

    @Override
    public @Nullable Entry poll(Duration wait) {
        checkWanted();
        publisher.check();
        return entryOf(inbox.poll(wait), inbox);
    }

    @Override
    public Cursor stored(Partition partition) {
        if (!takenOver) {
            return () -> null;
        }
        PartitionReader reader = new PartitionReader(bus, topics, topics.onKafka(partition));
        openCursors.add(reader);
        return () -> {
            checkWanted();
            Entry entry = entryOf(reader.nextStored(), reader);
            if (entry == null && openCursors.remove(reader)) {
                reader.close();
            }
            return entry;
        };
    }

    @Override
    public void note(StatusNote.Builder note) {
        publisher.note(topics, note);
    }

    @Override
    public void checkWanted() {
        checkWanted.run();
    }

    @Override
    public String nameOf(Partition partition) {
        return topics.onKafka(partition).toString();
    }

    @Override
    public RuntimeException damaged(Exception cause) {
        return inbox.damaged(cause);
    }

    @Override
    public void close() {
        inbox.close();
        openCursors.forEach(PartitionReader::close);
    }

    private static @Nullable Entry entryOf(@Nullable LogRecord record, RecordSource source) {
        return record == null ? null : new Entry(source.keyOf(record), record.value());
    }
}
