package io.rdmasim.runtime.recorded;

import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.formats.programs.FileChecksum;
import io.rdmasim.proto.Load;
import io.rdmasim.proto.Progress;
import io.rdmasim.proto.ShardDone;
import io.rdmasim.proto.StatusNote;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A run's status, accumulated from its status notes. */
public final class RunStatus {
    /**
     * How many heartbeats a shard may miss. This allows a broker's session and then a service's to expire. Heartbeats
     * are counted instead of timed, so a pause of the observer or of the whole broker does not fail a run.
     */
    public static final int MOST_MISSED = 12;

    private final NavigableMap<Integer, ShardDone> done = new TreeMap<>();

    private final Map<Integer, List<Long>> takenAt = new TreeMap<>();

    /**
     * For each shard, the number of the last note that showed it to have a holder. {@link #heartbeats} holds the note
     * numbers of its latest heartbeats.
     */
    private final Map<Integer, Long> lastSeen = new TreeMap<>();

    private final Map<Integer, Deque<Long>> heartbeats = new TreeMap<>();
    private final Set<FileChecksum> loaded = new LinkedHashSet<>();
    private final CpuTimes cpu = new CpuTimes();
    private Consumer<Load> loads = load -> {};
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

    /** Has each later report of a shard's load passed to a listener. */
    public void onLoad(Consumer<Load> listener) {
        loads = listener;
    }

    /** Returns how many holders of a shard have died since the run last made progress. */
    public long deathsHere(int shard) {
        return takenAt.getOrDefault(shard, List.of()).stream()
                .filter(time -> time == simulated)
                .count();
    }

    /** Whether the shard has ever had a holder. */
    public boolean wasTaken(int shard) {
        return takenAt.containsKey(shard);
    }

    /** How many notes have been read. */
    public long noteCount() {
        return noteCount;
    }

    /** Tells whether any shard was taken and has not been finished or released. Its holder may have died since. */
    public boolean isHeld() {
        return takenAt.entrySet().stream()
                .anyMatch(taken -> !taken.getValue().isEmpty() && !done.containsKey(taken.getKey()));
    }

    /** Finds an unfinished shard that has shown no sign of a holder since note number {@code count}. */
    public Optional<Integer> silentAfter(long count, int shards) {
        return IntStream.range(0, shards)
                .filter(shard -> !done.containsKey(shard) && lastSeen.getOrDefault(shard, 0L) <= count)
                .boxed()
                .findFirst();
    }

    /** A shard that has stayed silent while {@code witness} wrote {@link #MOST_MISSED} heartbeats. */
    public Optional<Integer> overdue(int witness, int shards) {
        return Optional.ofNullable(heartbeats.get(witness))
                .filter(latestBeats -> latestBeats.size() == MOST_MISSED)
                .flatMap(latestBeats -> silentAfter(latestBeats.getFirst(), shards));
    }

    /** Reads the notes that have arrived, waiting up to {@code wait} for the first. */
    public void follow(RecordSource notes, Duration wait) {
        for (LogRecord record = notes.poll(wait); record != null; record = notes.poll(Duration.ZERO)) {
            add(record, notes);
        }
    }

    /** Reads all notes that are already stored. */
    public RunStatus catchUp(RecordSource notes) {
        for (LogRecord record = notes.nextStored(); record != null; record = notes.nextStored()) {
            add(record, notes);
        }
        return this;
    }

    /** The executables and libraries that the run's programs have loaded. */
    public Set<FileChecksum> loaded() {
        return new LinkedHashSet<>(loaded);
    }

    public CpuTimes cpu() {
        return cpu;
    }

    public boolean isAppFailure() {
        return appFailed;
    }

    public Collection<ShardDone> done() {
        return done.values();
    }

    private void add(LogRecord record, RecordSource from) {
        noteCount++;
        StatusNote note;
        try {
            if (record.key() != null) {
                addHeartbeat(from.keyOf(record).getSource());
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
            loads.accept(note.getLoad());
        } else if (note.hasHolding()) {
            List<Long> times = takenAt.computeIfAbsent(note.getHolding().getShard(), unused -> new ArrayList<>());
            if (note.getHolding().getLeft()) {
                times.clear();
            } else {
                times.add(simulated);
                lastSeen.put(note.getHolding().getShard(), noteCount);
            }
        } else if (note.hasTurns()) {
            cpu.add(note.getTurns());
        } else if (note.hasLoaded()) {
            loaded.add(FileChecksum.decode(note.getLoaded()));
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
        if (latestBeats.size() > MOST_MISSED) {
            latestBeats.removeFirst();
        }
    }
}
