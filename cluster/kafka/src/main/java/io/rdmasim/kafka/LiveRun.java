package io.rdmasim.kafka;

import io.rdmasim.api.Time;
import io.rdmasim.formats.run.Execution;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.runtime.AppFailedException;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.MergedTimeline;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.runtime.recorded.RunStatus;
import io.rdmasim.sim.event.Observation;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Follows a run on the broker from its start. The run does not depend on its followers, so any number may attach. */
public final class LiveRun implements AutoCloseable {
    /** How long to wait for a missing service or broker. It exceeds a session timeout plus a restart. */
    private static final Duration MISSING = Duration.ofSeconds(30);

    private static final int STEP = 20_000;

    /** This follower's progress. It keeps changing as long as any shard has a holder. */
    private record Position(long rounds, long notes, long time) {}

    private final Bus bus;
    private final RunTopics topics;
    private final RecordedRun start;
    private final MergedTimeline timeline;
    private final PartitionReader notes;
    private final RunStatus status = new RunStatus();
    private final List<Role> roles;
    private final ShardSilence silence;
    private Deadline quietUntil = new Deadline(Stalls.HEARTBEAT);
    private boolean ended;

    public LiveRun(Bus bus, String runId) {
        this.bus = bus;
        topics = bus.topicsOf(runId);
        start = bus.openRun(runId);
        timeline = start.timeline();
        notes = new PartitionReader(bus, topics, topics.status());
        roles = ClusterLayout.rolesOf(start.file().scenario(), start.map());
        silence = new ShardSilence(bus, roles);
    }

    /** Returns the run as it was recorded when this follower attached. */
    public RecordedRun atStart() {
        return start;
    }

    /** Returns the run as it is recorded now. */
    public RecordedRun record() {
        return topics.read(bus);
    }

    public RunStatus status() {
        return status;
    }

    /**
     * Passes new observations to the listener, waiting briefly if there are none. Returns false once the run has
     * finished or failed and everything has been passed on. Throws if its topics are deleted before that.
     */
    public boolean step(RunListener listener) {
        if (ended) {
            return false;
        }
        timeline.onSamples(listener::sampled);
        Position before = position();
        status.follow(notes, timeline.reached() == Time.NEVER ? PartitionReader.POLL : Duration.ZERO);
        boolean failed = status.failure() != null;
        if (failed
                && (RunTopics.DELETED.equals(status.failure())
                        || Stalls.leaderless(bus, topics).isPresent())) {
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
        if (ended || !position().equals(before)) {
            quietUntil = new Deadline(Stalls.HEARTBEAT);
        } else if (quietUntil.hasPassed()) {
            // Only a run whose shards have holders gets a note that announces its deletion.
            topics.checkNotDeleted(bus);
            quietUntil = new Deadline(Stalls.HEARTBEAT);
        }
        return !ended;
    }

    /** Whether the listener has had the last observation of every shard. Their results may be still to come. */
    boolean hasPassedEverything() {
        return timeline.reached() == Time.NEVER;
    }

    /** Reads the status notes that are stored now, so that the next step knows of a failure. */
    void catchUpOnStatus() {
        status.catchUp(notes);
    }

    /** Says which service the run is waiting for, if one has fallen silent. Ask it regularly, between steps. */
    public Optional<String> stall() {
        return ended ? Optional.empty() : silence.cause(status);
    }

    /**
     * Follows the run to its end. Throws if the run fails or is deleted, or if the broker, all services of a role or
     * all holders stay unavailable.
     */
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
                        done.getShard(),
                        roles.get(done.getShard()).toString(),
                        done.getService(),
                        done.getRecords(),
                        status.cpu().secondsOf(done.getShard())))
                .toList();
        return new Outcome(
                finishedRecord().total(),
                new Execution(
                        "kafka",
                        status.rounds(),
                        shards,
                        status.cpu().seconds(),
                        status.cpu().criticalPathSeconds()));
    }

    @Override
    public void close() {
        timeline.close();
        notes.close();
    }

    private Position position() {
        return new Position(status.rounds(), status.noteCount(), timeline.reached());
    }

    /** Throws if the broker, a role's services or all holders are gone. A long round or a pause is not an error. */
    private void checkCanGoOn(int silentLooks) {
        Deadline deadline = new Deadline(MISSING);
        roles.stream().distinct().forEach(role -> WorkBoard.awaitServices(bus, role, deadline));
        try {

            if (silentLooks >= RunStatus.MOST_MISSED) {
                throw new InfrastructureException(Stalls.silence(bus, topics));
            }
        } catch (InfrastructureException e) {
            if (!BrokerFailures.isTransient(e)) {
                throw e;
            }
        }
    }

    /**
     * Reads the finished run, with retries. Every shard has reported its result as stored, but a broker that is losing
     * a partition's leadership can return a stale end offset.
     */
    private RecordedRun finishedRecord() {
        Deadline deadline = new Deadline(Bus.ADMIN_TIMEOUT);
        RecordedRun record = record();
        while (!record.isFinished() && !deadline.hasPassed()) {
            Deadline.pause();
            record = record();
        }
        return record;
    }
}
