package io.rdmasim.bus;

import io.rdmasim.api.Time;
import io.rdmasim.formats.run.Execution;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.proto.Load;
import io.rdmasim.runtime.AppFailedException;
import io.rdmasim.sim.event.Observation;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;

/** Follows a run on the broker from its start. It holds nothing that the run needs, so any number may come and go. */
public final class LiveRun implements AutoCloseable {
    /** Longer than a session and a restart together, so that a service or a broker that is coming back is not given up on. */
    private static final Duration MISSING = Duration.ofSeconds(30);

    private static final int STEP = 20_000;

    /** How far this follower has come. It changes for as long as any shard has a holder. */
    private record Position(long rounds, long notes, long time) {}

    private final Bus bus;
    private final RecordedRun start;
    private final MergedTimeline timeline;
    private final PartitionReader notes;
    private final RunStatus status = new RunStatus();
    private final List<Role> roles;
    private boolean ended;

    public LiveRun(Bus bus, String runId) {
        this.bus = bus;
        start = RecordedRun.open(bus, runId);
        timeline = start.timeline();
        notes = new PartitionReader(bus, start.topics().status());
        roles = ClusterLayout.rolesOf(start.file().scenario(), start.map());
    }

    /** As it was when this began. */
    public RecordedRun atStart() {
        return start;
    }

    /** As it is now. */
    public RecordedRun record() {
        return RecordedRun.on(bus, start.topics());
    }

    public RunStatus status() {
        return status;
    }

    /** Hands over what has come, waiting a moment if nothing has. Returns false once the run has finished or failed, and all is handed over. */
    public boolean step(RunListener listener) {
        if (ended) {
            return false;
        }
        status.follow(notes, timeline.reached() == Time.NEVER ? PartitionReader.POLL : Duration.ZERO);
        boolean failed = status.failure() != null;
        if (failed && Stalls.leaderless(bus, start.topics()).isPresent()) {
            // Waiting for events that cannot be read would hide the run's failure behind a timeout.
            ended = true;
            return false;
        }
        // The record of a finished run may lack its last, empty batch.
        boolean stored = failed || start.isFinished();
        int count = 0;
        Deadline enough = new Deadline(PartitionReader.POLL);
        for (Observation next;
                (failed || (count++ < STEP && !enough.hasPassed()))
                        && (next = stored ? timeline.nextStored() : timeline.poll(PartitionReader.POLL)) != null; ) {
            listener.observed(next);
        }
        listener.reached(Math.min(timeline.reached(), status.simulated()));
        ended = failed
                || (timeline.reached() == Time.NEVER
                        && (start.isFinished() || status.done().size() == roles.size()));
        return !ended;
    }

    /** The bytes that each node has sent, and up to when, as its shard last told. */
    public void loads(long[] bytes, long[] times) {
        for (Load load : status.loads()) {
            Iterator<Long> sent = load.getSentBytesList().iterator();
            for (int node = 0; node < bytes.length; node++) {
                if (start.map().shardOf(node) == load.getShard()) {
                    bytes[node] = sent.next();
                    times[node] = load.getSimulated();
                }
            }
        }
    }

    /** Follows it to its end. Throws if it fails or is deleted, or if the broker, a role or every holder stays away. */
    public Outcome await(RunListener listener) {
        Deadline nextLook = new Deadline(Stalls.HEARTBEAT);
        Position before = position();
        int silentLooks = 0;
        while (step(listener)) {
            if (nextLook.hasPassed()) {
                Position now = position();
                silentLooks = now.equals(before) ? silentLooks + 1 : 0;
                if (now.rounds == before.rounds) {
                    checkCanGoOn(silentLooks);
                }
                before = now;
                nextLook = new Deadline(Stalls.HEARTBEAT);
            }
        }
        String failure = status.failure();
        if (failure != null) {
            throw status.isAppFailure() ? new AppFailedException(failure) : new InfrastructureException(failure);
        }
        status.catchUp(notes);
        List<Execution.ShardRun> shards = status.done().stream()
                .map(done -> new Execution.ShardRun(
                        done.getShard(), roles.get(done.getShard()).toString(), done.getService(), done.getRecords()))
                .toList();
        return new Outcome(finishedRecord().total(), new Execution("kafka", status.rounds(), shards));
    }

    @Override
    public void close() {
        timeline.close();
        notes.close();
    }

    private Position position() {
        return new Position(status.rounds(), status.noteCount(), timeline.reached());
    }

    /** A long round or a pause is fine; a missing broker, role or run is not. */
    private void checkCanGoOn(int silentLooks) {
        Deadline deadline = new Deadline(MISSING);
        roles.stream().distinct().forEach(role -> WorkBoard.awaitServices(bus, role, deadline));
        try {
            if (silentLooks > 0 && start.topics().isDeleted(bus)) {
                throw new InfrastructureException(RunTopics.DELETED);
            }
            if (silentLooks >= Stalls.MOST_MISSED) {
                throw new InfrastructureException(Stalls.silence(bus, start.topics()));
            }
        } catch (InfrastructureException e) {
            if (!InfrastructureException.mayPass(e)) {
                throw e;
            }
        }
    }

    /** Every shard has said that its result is stored, but a broker that is losing its lead can give an old end offset. */
    private RecordedRun finishedRecord() {
        Deadline deadline = new Deadline(Bus.PATIENCE);
        RecordedRun record = record();
        while (!record.isFinished() && !deadline.hasPassed()) {
            Deadline.pause();
            record = record();
        }
        return record;
    }
}
