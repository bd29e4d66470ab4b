package io.rdmasim.bus;

import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.proto.ShardDone;
import io.rdmasim.proto.StatusNote;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** What the status notes of a run add up to. */
public final class RunStatus {
    private final NavigableMap<Integer, ShardDone> done = new TreeMap<>();
    private long simulated;
    private long rounds;
    private boolean appFailed;
    private @Nullable String failure;

    public long simulated() {
        return simulated;
    }

    public long rounds() {
        return rounds;
    }

    public @Nullable String failure() {
        return failure;
    }

    boolean isAppFailure() {
        return appFailed;
    }

    Collection<ShardDone> done() {
        return done.values();
    }

    void add(ConsumerRecord<byte[], byte[]> record, RecordSource from) {
        StatusNote note;
        try {
            note = StatusNote.parseFrom(record.value());
        } catch (InvalidProtocolBufferException e) {
            throw from.damaged(e);
        }
        // A hub that has been taken over counts up from 0 again.
        simulated = Math.max(simulated, note.getProgress().getSimulated());
        rounds = Math.max(rounds, note.getProgress().getRounds());
        if (note.hasDone()) {
            done.put(note.getDone().getShard(), note.getDone());
        } else if (note.hasFailure() && failure == null) {
            failure = note.getFailure();
            appFailed = note.getAppFailed();
        }
    }
}
