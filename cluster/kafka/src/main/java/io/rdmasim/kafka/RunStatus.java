package io.rdmasim.kafka;

import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.proto.Load;
import io.rdmasim.proto.Progress;
import io.rdmasim.proto.RecordKey;
import io.rdmasim.proto.ShardDone;
import io.rdmasim.proto.StatusNote;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A run's status, accumulated from its status notes. */
public final class RunStatus {
    private final NavigableMap<Integer, ShardDone> done = new TreeMap<>();
    private final Map<Integer, Load> loads = new TreeMap<>();
    private final Map<Integer, List<Long>> takenAt = new TreeMap<>();

    /**
     * For each shard, the number of the last note that showed it to have a holder. {@link #heartbeats} holds the note
     * numbers of its latest heartbeats.
     */
    private final Map<Integer, Long> lastSeen = new TreeMap<>();

    private final Map<Integer, Deque<Long>> heartbeats = new TreeMap<>();
    private long noteCount;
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

    /** Returns the pace in simulated seconds per second. 0 means no limit. */
    public double pace() {
        return latest.getPace();
    }

    /** Returns the latest load report of each shard. */
    Collection<Load> loads() {
        return loads.values();
    }

    /** Returns how many holders of a shard have died since the run last made progress. */
    long deathsHere(int shard) {
        return takenAt.getOrDefault(shard, List.of()).stream()
                .filter(time -> time == simulated)
                .count();
    }

    /** Whether the shard has ever had a holder. */
    boolean wasTaken(int shard) {
        return takenAt.containsKey(shard);
    }

    /** How many notes have been read. */
    long noteCount() {
        return noteCount;
    }

    /** Tells whether any shard was taken and has not been finished or released. Its holder may have died since. */
    boolean isHeld() {
        return takenAt.entrySet().stream()
                .anyMatch(taken -> !taken.getValue().isEmpty() && !done.containsKey(taken.getKey()));
    }

    /** Finds an unfinished shard that has shown no sign of a holder since note number {@code count}. */
    Optional<Integer> silentAfter(long count, int shards) {
        return IntStream.range(0, shards)
                .filter(shard -> !done.containsKey(shard) && lastSeen.getOrDefault(shard, 0L) <= count)
                .boxed()
                .findFirst();
    }

    /** A shard that has stayed silent while {@code witness} wrote {@link Stalls#MOST_MISSED} heartbeats. */
    Optional<Integer> overdue(int witness, int shards) {
        return Optional.ofNullable(heartbeats.get(witness))
                .filter(latestBeats -> latestBeats.size() == Stalls.MOST_MISSED)
                .flatMap(latestBeats -> silentAfter(latestBeats.getFirst(), shards));
    }

    /** Reads the notes that have arrived, waiting up to {@code wait} for the first. */
    void follow(RecordSource notes, Duration wait) {
        for (ConsumerRecord<byte[], byte[]> record = notes.poll(wait);
                record != null;
                record = notes.poll(Duration.ZERO)) {
            add(record, notes);
        }
    }

    /** Reads all notes that are already stored. */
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
        noteCount++;
        StatusNote note;
        try {
            if (record.key() != null) {
                addHeartbeat(RecordKey.parseFrom(record.key()).getSource());
            }
            note = StatusNote.parseFrom(record.value());
        } catch (InvalidProtocolBufferException e) {
            throw from.damaged(e);
        }
        // Keep the maximum, because a hub that has been taken over reports from 0 again.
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
                lastSeen.put(note.getHolding().getShard(), noteCount);
            }
        } else if (note.hasDone()) {
            done.put(note.getDone().getShard(), note.getDone());
        } else if (note.hasFailure() && failure == null) {
            failure = note.getFailure();
            appFailed = note.getAppFailed();
        }
    }

    private void addHeartbeat(int shard) {
        lastSeen.put(shard, noteCount);
        Deque<Long> latestBeats = heartbeats.computeIfAbsent(shard, unused -> new ArrayDeque<>());
        latestBeats.addLast(noteCount);
        if (latestBeats.size() > Stalls.MOST_MISSED) {
            latestBeats.removeFirst();
        }
    }
}
