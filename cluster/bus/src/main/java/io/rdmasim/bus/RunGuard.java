package io.rdmasim.bus;

import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches a run on behalf of one shard, so that no runner need be there. It notices that the run has failed or been
 * deleted, and fails a run that cannot go on because another shard has no holder or a partition has no leader. It also
 * writes this shard's heartbeats, and has a thread of its own because a round can take minutes.
 */
final class RunGuard implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunGuard.class);

    /** Ends the shard for good. */
    static final class RunOver extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final Bus bus;
    private final RunTopics topics;
    private final int shard;
    private final RunStatus status = new RunStatus();
    private final long deaths;
    private final boolean takenOver;
    private int looksWithoutLeader;
    private volatile List<Role> roles = List.of();
    private volatile @Nullable RuntimeException verdict;
    private volatile boolean closed;

    /** Throws {@link RunOver} if the run has failed or been deleted. */
    RunGuard(Bus bus, RunTopics topics, int shard) {
        this.bus = bus;
        this.topics = topics;
        this.shard = shard;
        if (topics.isDeleted(bus)) {
            throw new RunOver();
        }
        PartitionReader notes = new PartitionReader(bus, topics.status());
        try {
            deaths = status.catchUp(notes).deathsHere(shard);
            takenOver = status.wasTaken(shard);
            checkNotFailed();
            Background.start("guard-" + shard, () -> watch(notes));
        } catch (RuntimeException | Error e) {
            notes.close();
            throw e;
        }
    }

    /** How many earlier holders of the shard have died since the run last got any further. */
    long deaths() {
        return deaths;
    }

    /** Whether the shard had a holder before this one, whose records may be in the log. */
    boolean isTakenOver() {
        return takenOver;
    }

    /** Tells the guard the role of each shard, once the run's specification has been read. */
    void expect(List<Role> byShard) {
        roles = byShard;
    }

    /** Throws if the shard is to be given up. It never blocks. */
    void check() {
        RuntimeException reason = verdict;
        if (reason != null) {
            throw reason;
        }
    }

    @Override
    public void close() {
        closed = true;
    }

    private void watch(PartitionReader notes) {
        try (notes) {
            while (!closed) {
                watchUntilTrouble(notes);
            }
        } catch (RuntimeException e) {
            verdict = e;
        } catch (Error e) {
            verdict = new InfrastructureException("cannot watch the run", e);
        }
    }

    /** A producer is of no use after a failed write, so each call has its own. */
    private void watchUntilTrouble(PartitionReader notes) {
        try (Publisher publisher = new Publisher(bus, shard, () -> {})) {
            for (Deadline due = new Deadline(Stalls.HEARTBEAT); !closed; ) {
                if (due.hasPassed()) {
                    due = new Deadline(Stalls.HEARTBEAT);
                    look(publisher);
                }
                status.follow(notes, PartitionReader.POLL);
                checkNotFailed();
            }
        } catch (InfrastructureException | KafkaException e) {
            if (!InfrastructureException.mayPass(e)) {
                throw e;
            }
            LOG.warn("shard {} of run {} waits for the broker: {}", shard, topics.runId(), e.getMessage());
        }
    }

    private void checkNotFailed() {
        if (status.failure() != null) {
            throw new RunOver();
        }
    }

    private void look(Publisher publisher) {
        if (topics.isDeleted(bus)) {
            throw new RunOver();
        }
        Optional<String> stall = stall();
        if (!closed) {
            stall.ifPresentOrElse(cause -> publisher.fail(topics, cause), () -> publisher.heartbeat(topics, shard));
            publisher.flush();
        }
    }

    private Optional<String> stall() {
        Optional<TopicPartition> leaderless = Stalls.leaderless(bus, topics);
        looksWithoutLeader = leaderless.isPresent() ? looksWithoutLeader + 1 : 0;
        if (looksWithoutLeader >= Stalls.MOST_MISSED) {
            return leaderless.map(Stalls::noLeader);
        }
        List<Role> byShard = roles;
        return status.overdue(shard, byShard.size()).map(other -> Stalls.noHolder(bus, other, byShard.get(other)));
    }
}
