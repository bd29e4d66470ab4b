package io.rdmasim.kafka;

import io.rdmasim.formats.programs.FileChecksum;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.RunStatus;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Monitors a run for one shard, so that the run needs no runner. It notices when the run has failed or been deleted,
 * and fails the run if another shard has no holder or a partition has no leader. It also writes this shard's
 * heartbeats. It has its own thread, because a round can take minutes.
 */
final class RunGuard implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunGuard.class);

    /** Thrown when the run has failed or been deleted, so that the shard is not retried. */
    static final class RunOver extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final Bus bus;
    private final RunTopics topics;
    private final int shard;
    private final RunStatus status = new RunStatus();
    private final long deaths;
    private final boolean takenOver;
    private final Set<FileChecksum> loaded;
    private int looksWithoutLeader;
    private volatile List<Role> roles = List.of();
    private volatile @Nullable RuntimeException reasonToGiveUp;
    private volatile boolean closed;

    /** Throws {@link RunOver} if the run has failed or been deleted. */
    RunGuard(Bus bus, RunTopics topics, int shard) {
        this.bus = bus;
        this.topics = topics;
        this.shard = shard;
        if (topics.isDeleted(bus)) {
            throw new RunOver();
        }
        PartitionReader notes = new PartitionReader(bus, topics, topics.status());
        try {
            deaths = status.catchUp(notes).deathsHere(shard);
            takenOver = status.wasTaken(shard);
            loaded = status.loaded();
            checkNotFailed();
            Background.start("guard-" + shard, () -> watch(notes));
        } catch (RuntimeException | Error e) {
            notes.close();
            throw e;
        }
    }

    /** Returns how many earlier holders of the shard have died since the run last made progress. */
    long deaths() {
        return deaths;
    }

    /** Whether the shard had a holder before this one, whose records may be in the log. */
    boolean isTakenOver() {
        return takenOver;
    }

    /** The files that the run's programs had loaded when this holder took the shard. */
    Set<FileChecksum> loaded() {
        return loaded;
    }

    /** Tells the guard the role of each shard, once the run's specification has been read. */
    void expect(List<Role> byShard) {
        roles = byShard;
    }

    /** Throws if the shard is to be given up. It never blocks. */
    void check() {
        RuntimeException reason = reasonToGiveUp;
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
            reasonToGiveUp = e;
        } catch (Error e) {
            reasonToGiveUp = new InfrastructureException("cannot watch the run", e);
        }
    }

    /**
     * Watches until the guard is closed or the broker fails. Each call creates a producer, because a failed write
     * closes the previous one.
     */
    private void watchUntilTrouble(PartitionReader notes) {
        try (Publisher publisher = new Publisher(bus)) {
            for (Deadline due = new Deadline(Stalls.HEARTBEAT); !closed; ) {
                if (due.hasPassed()) {
                    due = new Deadline(Stalls.HEARTBEAT);
                    look(publisher);
                }
                status.follow(notes, PartitionReader.POLL);
                checkNotFailed();
            }
        } catch (InfrastructureException | KafkaException e) {
            if (!BrokerFailures.isTransient(e)) {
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
        if (looksWithoutLeader >= RunStatus.MOST_MISSED) {
            return leaderless.map(Stalls::noLeader);
        }
        List<Role> byShard = roles;
        return status.overdue(shard, byShard.size()).map(other -> Stalls.noHolder(bus, other, byShard.get(other)));
    }
}
