package io.rdmasim.bus;

import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.proto.Load;
import io.rdmasim.proto.Progress;
import io.rdmasim.proto.ShardDone;
import io.rdmasim.proto.StatusNote;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** What the status notes of a run add up to. */
public final class RunStatus {
    private final NavigableMap<Integer, ShardDone> done = new TreeMap<>();
    private final Map<Integer, Load> loads = new TreeMap<>();
    private final Map<Integer, List<Long>> takenAt = new TreeMap<>();
    private Progress latest = Progress.getDefaultInstance();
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

    public boolean isPaused() {
        return latest.getPaused();
    }

    /** 0 for no limit. */
    public double pace() {
        return latest.getPace();
    }

    /** The latest of each shard. */
    Collection<Load> loads() {
        return loads.values();
    }

    /** How many holders of a shard have died since the run last got any further. */
    long deathsHere(int shard) {
        return takenAt.getOrDefault(shard, List.of()).stream()
                .filter(time -> time == simulated)
                .count();
    }

    /** Takes the notes that have come. Waits this long for the first. */
    void follow(RecordSource notes, Duration wait) {
        for (ConsumerRecord<byte[], byte[]> record = notes.poll(wait);
                record != null;
                record = notes.poll(Duration.ZERO)) {
            add(record, notes);
        }
    }

    /** Takes the notes that are stored. */
    RunStatus catchUp(RecordSource notes) {
        for (ConsumerRecord<byte[], byte[]> record = notes.nextStored(); record != null; record = notes.nextStored()) {
            add(record, notes);
        }
        return this;
    }

    boolean isAppFailure() {
        return appFailed;
    }

    Collection<ShardDone> done() {
        return done.values();
    }

    private void add(ConsumerRecord<byte[], byte[]> record, RecordSource from) {
        StatusNote note;
        try {
            note = StatusNote.parseFrom(record.value());
        } catch (InvalidProtocolBufferException e) {
            throw from.damaged(e);
        }
        // A hub that has been taken over counts up from 0 again.
        simulated = Math.max(simulated, note.getProgress().getSimulated());
        rounds = Math.max(rounds, note.getProgress().getRounds());
        if (note.hasProgress()) {
            latest = note.getProgress();
        } else if (note.hasLoad()) {
            loads.merge(
                    note.getLoad().getShard(),
                    note.getLoad(),
                    (old, load) -> load.getSimulated() > old.getSimulated() ? load : old);
        } else if (note.hasHolding()) {
            List<Long> times = takenAt.computeIfAbsent(note.getHolding().getShard(), unused -> new ArrayList<>());
            if (note.getHolding().getLeft()) {
                times.clear();
            } else {
                times.add(simulated);
            }
        } else if (note.hasDone()) {
            done.put(note.getDone().getShard(), note.getDone());
        } else if (note.hasFailure() && failure == null) {
            failure = note.getFailure();
            appFailed = note.getAppFailed();
        }
    }
}
