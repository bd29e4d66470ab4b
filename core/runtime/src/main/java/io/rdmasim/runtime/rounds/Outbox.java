package io.rdmasim.runtime.rounds;

import com.google.protobuf.MessageLite;
import com.google.protobuf.UnsafeByteOperations;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes a shard's messages. After a takeover the shard runs again from its first round, and so reproduces the records
 * of its earlier holders. Those records are compared instead of written, and a difference stops the run.
 */
final class Outbox {
    private final ShardLog log;
    private final Splitter splitter;
    private final Map<Partition, ShardLog.Cursor> predecessors = new HashMap<>();

    /** The partitions in which all records of earlier holders have been reproduced. */
    private final Set<Partition> caughtUp = new HashSet<>();

    Outbox(ShardLog log, int shard) {
        this.log = log;
        splitter = new Splitter(shard);
    }

    void publish(Partition partition, int destination, long round, MessageLite message) {
        splitter.split(partition, destination, round, message, (key, value) -> {
            ShardLog.Entry earlier = caughtUp.contains(partition) ? null : predecessorsVersion(partition, key);
            if (earlier == null) {
                caughtUp.add(partition);
                log.append(partition, key, value);
            } else if (!earlier.key().equals(key) || !earlier.value().equals(UnsafeByteOperations.unsafeWrap(value))) {
                throw DamagedLogException.twoVersions(log.nameOf(partition), key);
            }
        });
    }

    /** Returns an earlier holder's copy of this record, or null. It skips duplicates and other shards' records. */
    private ShardLog.@Nullable Entry predecessorsVersion(Partition partition, RecordKey key) {
        ShardLog.Cursor stored = predecessors.computeIfAbsent(partition, log::stored);
        for (ShardLog.Entry entry = stored.next(); entry != null; entry = stored.next()) {
            if (entry.key().getSource() == key.getSource() && entry.key().getSequence() >= key.getSequence()) {
                if (entry.key().getSequence() > key.getSequence()) {
                    throw DamagedLogException.gap(log.nameOf(partition), key.getSequence(), entry.key());
                }
                return entry;
            }
        }
        return null;
    }
}
