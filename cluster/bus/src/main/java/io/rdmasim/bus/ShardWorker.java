package io.rdmasim.bus;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.AppFailedException;
import io.rdmasim.formats.run.Pacer;
import io.rdmasim.formats.run.Watchdog;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.proto.Assignment;
import io.rdmasim.proto.RunSpec;
import io.rdmasim.proto.ShardDone;
import io.rdmasim.proto.StatusNote;
import java.util.concurrent.CancellationException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one shard of one run from its first round. The log is its only state, so any service can take a shard over. */
final class ShardWorker implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(ShardWorker.class);

    private final Bus bus;
    private final Assignment assignment;
    private final RunTopics topics;
    private final TopicPartition board;
    private final String service;
    private final String classpath;
    private final Runnable onRecord;
    private volatile boolean withdrawn;

    ShardWorker(
            Bus bus, Assignment assignment, TopicPartition board, String service, String classpath, Runnable onRecord) {
        this.classpath = classpath;
        this.bus = bus;
        this.assignment = assignment;
        this.board = board;
        this.service = service;
        this.onRecord = onRecord;
        topics = new RunTopics(assignment.getRunId());
    }

    Assignment assignment() {
        return assignment;
    }

    void withdraw() {
        withdrawn = true;
    }

    @Override
    public void run() {
        int shard = assignment.getShard();
        LOG.info("taking shard {} of run {}", shard, topics.runId());
        try (Publisher publisher = new Publisher(bus, shard, onRecord)) {
            StatusNote.Builder ending = StatusNote.newBuilder();
            try {
                execute(publisher);
                // The note must not overtake the records that it vouches for.
                publisher.flush();
                ending.setDone(ShardDone.newBuilder()
                        .setShard(shard)
                        .setService(service)
                        .setRecords(publisher.records()));
            } catch (CancellationException | InterruptException e) {
                LOG.info("leaving shard {} of run {}", shard, topics.runId());
                return;
            } catch (AppFailedException e) {
                LOG.error("run {}: {}", topics.runId(), e.getMessage());
                ending.setFailure(String.valueOf(e.getMessage())).setAppFailed(true);
            } catch (RuntimeException | Error e) {
                LOG.error("shard {} of run {} failed", shard, topics.runId(), e);
                ending.setFailure("shard %s failed on %s: %s"
                        .formatted(
                                shard,
                                service,
                                e instanceof InfrastructureException || e instanceof BadInputException
                                        ? e.getMessage()
                                        : e));
            }
            conclude(ending);
        }
    }

    /** With a producer of its own, since the shard's may be what failed. */
    private void conclude(StatusNote.Builder ending) {
        try (Publisher publisher = new Publisher(bus, assignment.getShard(), onRecord)) {
            try {
                publisher.note(topics, ending);
                publisher.flush();
            } catch (InfrastructureException | KafkaException e) {
                LOG.error("cannot report the end of shard {} of run {}", assignment.getShard(), topics.runId(), e);
                return;
            }
            WorkBoard.withdraw(publisher, board, assignment);
        }
    }

    private void execute(Publisher publisher) {
        RunDefinition run;
        try (MessageReader control = new MessageReader(bus, topics.control())) {
            RunSpec spec = control.parse(control.await(this::checkWanted), RunSpec.parser());
            // Switches run no apps, so their service needs no classpath.
            run = RunDefinition.toExecute(
                    board.topic().equals(Role.SWITCH.board())
                            ? spec.toBuilder().clearClasspath().build()
                            : spec,
                    () -> AppClasses.of(classpath, AppClasses.VARIABLE));
        }
        try (MessageReader inbox = new MessageReader(bus, topics.inbox(assignment.getShard()))) {
            ShardSession session =
                    new ShardSession(run, topics, assignment.getShard(), inbox, publisher, this::checkWanted);
            Watchdog watchdog = new Watchdog();
            Watchdog.Post post = watchdog.watch(session.apps());
            try {
                watchdog.supervise(() -> {
                    post.enter();
                    if (session.index == Hub.SHARD) {
                        new Hub(session, new Pacer(run.pace())).run();
                    } else {
                        new Spoke(session).run();
                    }
                    return session;
                });
            } finally {
                // A callback that was given up on must not go on to write.
                withdraw();
            }
        }
    }

    private void checkWanted() {
        if (withdrawn) {
            throw new CancellationException();
        }
    }
}
