package io.rdmasim.kafka;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.programs.ProgramDirs;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.proto.Assignment;
import io.rdmasim.proto.Holding;
import io.rdmasim.proto.RunSpec;
import io.rdmasim.proto.ShardDone;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.runtime.AppFailedException;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.ShardRunner;
import io.rdmasim.runtime.recorded.MessageReader;
import io.rdmasim.runtime.recorded.RunDefinition;
import io.rdmasim.runtime.rounds.DamagedLogException;
import io.rdmasim.runtime.rounds.Parties;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import io.rdmasim.runtime.rounds.ShardSession;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.Simulation;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one shard of one run from its first round. The log is its only state, so any service can take a shard over. */
final class ShardWorker implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(ShardWorker.class);
    private static final int MOST_DEATHS = 3;
    private static final int SECONDS_TO_LOOK = 20;

    /** The delay before a retry. It is long enough to learn whether the shard has moved to another service. */
    private static final Duration BEFORE_RETRY = Duration.ofSeconds(3);

    /**
     * The service that runs the worker. Each attempt connects again, because a full heap can kill a client's thread.
     */
    record Service(
            Supplier<Bus> buses,
            Role role,
            String name,
            String classpath,
            ProgramDirs programDirs,
            ServiceCounters counters) {}

    /**
     * How a holder leaves its shard.
     *
     * @param note the shard's result or failure, if it has one
     * @param moved whether the shard stays posted, for another holder
     */
    private record Ending(@Nullable StatusNote note, boolean moved) {
        static final Ending MOVED = new Ending(null, true);
        static final Ending RUN_OVER = new Ending(null, false);

        static Ending with(StatusNote.Builder note) {
            return new Ending(note.build(), false);
        }
    }

    /** The state of a running shard. */
    private record Running(ShardSession session, Simulation simulation, Scenario scenario, ShardGauge gauge) {
        /** Applies {@code look} between two rounds. Any thread may call it. */
        <T> T inspect(int shard, BiFunction<Simulation, Scenario, T> look) {
            Lock lock = session.betweenRounds();
            try {
                if (!lock.tryLock(SECONDS_TO_LOOK, TimeUnit.SECONDS)) {
                    throw new InfrastructureException(
                            "shard " + shard + " has been in one round for " + SECONDS_TO_LOOK + " s");
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InfrastructureException("interrupted while waiting for a round to end");
            }
            try {
                return look.apply(simulation, scenario);
            } finally {
                lock.unlock();
            }
        }
    }

    private final Assignment assignment;
    private final int shard;
    private final RunTopics topics;
    private final TopicPartition board;
    private final Service service;
    private volatile @Nullable Running running;
    private volatile boolean withdrawn;
    private volatile boolean expelled;
    private @Nullable String lastTrouble;

    /** Only the hub's holder writes the JSON log. Its follower outlasts an attempt, since it recovers from an outage by itself. */
    private volatile @Nullable JsonLogFollower jsonLog;

    ShardWorker(RunTopics topics, Assignment assignment, TopicPartition board, Service service) {
        this.topics = topics;
        this.assignment = assignment;
        this.board = board;
        this.service = service;
        shard = assignment.getShard();
    }

    Assignment assignment() {
        return assignment;
    }

    void withdraw() {
        withdrawn = true;
    }

    /**
     * Stops the worker without a note that it left. That counts as a death, so a shard that stalls every holder
     * eventually fails the run instead of moving for ever.
     */
    void expel() {
        expelled = true;
        withdrawn = true;
    }

    <T> Optional<T> inspect(BiFunction<Simulation, Scenario, T> look) {
        return Optional.ofNullable(running).map(now -> now.inspect(shard, look));
    }

    long administratorQueue() {
        return Optional.ofNullable(running)
                .map(now -> now.gauge.administratorQueue())
                .orElse(0L);
    }

    /** Runs the shard until it is done or withdrawn, or its run is over. Transient broker failures are retried. */
    @Override
    public void run() {
        try {
            hold();
        } finally {
            closeJsonLog();
        }
    }

    private void hold() {
        Ending ending = null;
        while (!withdrawn) {
            try (Bus bus = service.buses.get()) {
                ending = ending == null ? attempt(bus) : ending;
                conclude(bus, ending);
                return;
            } catch (InfrastructureException | KafkaException e) {
                if (!BrokerFailures.isTransient(e)) {
                    LOG.error("shard {} of run {} is given up: {}", shard, topics.runId(), e.getMessage());
                    return;
                }
                LOG.warn("shard {} of run {} will try again: {}", shard, topics.runId(), e.getMessage());
                lastTrouble = e.getMessage();
                LockSupport.parkNanos(BEFORE_RETRY.toNanos());
            }
        }
    }

    /** Runs the shard from its first round. Throws if the broker has a transient failure. */
    private Ending attempt(Bus bus) {
        LOG.info("taking shard {} of run {}", shard, topics.runId());
        try (RunGuard guard = new RunGuard(bus, topics, shard);
                Publisher publisher = publisher(bus)) {
            if (guard.deaths() >= MOST_DEATHS) {
                return failure("its holders have died %s times without getting any further; %s"
                        .formatted(
                                guard.deaths(),
                                lastTrouble == null
                                        ? "see the logs of the " + service.role + "s"
                                        : "the last time: " + lastTrouble));
            }
            publisher.note(topics, holding(false));
            publisher.flush();
            execute(bus, publisher, guard);
            // The note says that the shard's records are complete, so they must be stored first.
            publisher.flush();
            return Ending.with(StatusNote.newBuilder()
                    .setDone(ShardDone.newBuilder()
                            .setShard(shard)
                            .setService(service.name)
                            .setRecords(publisher.records())));
        } catch (RunGuard.RunOver e) {
            return Ending.RUN_OVER;
        } catch (AppFailedException e) {
            LOG.error("run {}: {}", topics.runId(), e.getMessage());
            return Ending.with(StatusNote.newBuilder()
                    .setFailure(String.valueOf(e.getMessage()))
                    .setAppFailed(true));
        } catch (RuntimeException | Error e) {
            if (InfrastructureException.isOutOfMemory(e)) {
                return failure(
                        "out of memory with a heap of %s MiB; give the service more, as in JAVA_OPTS=-Xmx16g, or start more %ss"
                                .formatted(Runtime.getRuntime().maxMemory() >> 20, service.role));
            }
            if (withdrawn && e instanceof CancellationException) {
                return Ending.MOVED;
            }
            if (e instanceof RuntimeException retriable && BrokerFailures.isTransient(e)) {
                throw retriable;
            }
            LOG.error("shard {} of run {} failed", shard, topics.runId(), e);
            return failure(
                    e instanceof InfrastructureException
                                    || e instanceof DamagedLogException
                                    || e instanceof BadInputException
                            ? e.getMessage()
                            : e.toString());
        }
    }

    /** Publishes how the shard ended. It uses a new producer, because the shard's own may have failed. */
    private void conclude(Bus bus, Ending ending) {
        LOG.info("leaving shard {} of run {}", shard, topics.runId());
        try (Publisher publisher = publisher(bus)) {
            if (ending.moved ? !expelled : !topics.isDeleted(bus)) {
                if (ending.note != null) {
                    publisher.note(topics, ending.note.toBuilder());
                }
                if (ending.note == null || !ending.note.hasDone()) {
                    // The log ends once it sees the failure. A deletion must not begin before that, and waits for this
                    // holder to leave.
                    publisher.flush();
                    closeJsonLog();
                    publisher.note(topics, holding(true));
                }
                publisher.flush();
            }
            if (!ending.moved) {
                WorkBoard.withdraw(publisher, board, assignment);
                publisher.flush();
            }
        }
    }

    private void execute(Bus bus, Publisher publisher, RunGuard guard) {
        AtomicBoolean givenUp = new AtomicBoolean();
        Runnable checkWanted = () -> {
            if (withdrawn || givenUp.get()) {
                throw new CancellationException();
            }
            guard.check();
            Optional.ofNullable(jsonLog).ifPresent(JsonLogFollower::check);
        };
        RunDefinition run = definition(bus, checkWanted);
        if (shard == Parties.HUB && jsonLog == null) {
            JsonLogFollower follower = new JsonLogFollower(service.buses, topics);
            jsonLog = follower;
            follower.start();
        }
        guard.expect(ClusterLayout.rolesOf(run.file().scenario(), run.map()));
        // A run counts as finished once every shard's result is stored, and its log must be whole by then.
        Runnable beforeResult = () -> Optional.ofNullable(jsonLog).ifPresent(log -> log.awaitEnd(checkWanted));
        KafkaShardLog.Holder holder =
                new KafkaShardLog.Holder(shard, guard.isTakenOver(), checkWanted, beforeResult, service.counters);
        Scenario scenario = ShardPrograms.grant(
                run, shard, service.programDirs, guard.loaded(), note -> publisher.note(topics, note));
        try (KafkaShardLog log = new KafkaShardLog(bus, topics, publisher, holder);
                ShardRunner runner = new ShardRunner(
                        scenario, run.detail(), node -> run.map().shardOf(node) == shard)) {
            ShardGauge gauge = new ShardGauge(shard, runner.simulation(), service.counters);
            ShardSession session = new ShardSession(
                    run.file(),
                    run.map(),
                    shard,
                    runner,
                    log,
                    (time, last) -> gauge.roundEnded(time, last)
                            .ifPresent(load -> log.note(StatusNote.newBuilder().setLoad(load))));
            running = new Running(session, runner.simulation(), scenario, gauge);
            runner.supervise(() -> {
                session.runRounds(run.pace());
                return shard;
            });
        } finally {
            running = null;
            // A callback that the watchdog abandoned must not write anything more.
            givenUp.set(true);
        }
    }

    private void closeJsonLog() {
        Optional.ofNullable(jsonLog).ifPresent(JsonLogFollower::close);
    }

    private RunDefinition definition(Bus bus, Runnable checkWanted) {
        try (MessageReader control = new MessageReader(new KafkaRunLog(bus, topics), Partition.CONTROL)) {
            MessageReader.Envelope first;
            do {
                checkWanted.run();
                first = control.poll(PartitionReader.POLL);
            } while (first == null);
            RunSpec spec = control.parse(first, RunSpec.parser());
            // Switches run no apps, so their service needs no classpath.
            return RunDefinition.toExecute(
                    service.role == Role.SWITCH
                            ? spec.toBuilder().clearClasspath().build()
                            : spec,
                    () -> AppClasses.of(service.classpath, AppClasses.VARIABLE));
        }
    }

    private Publisher publisher(Bus bus) {
        return new Publisher(bus.producer(), service.counters.adder(ServiceCounters.RECORDS)::increment);
    }

    private StatusNote.Builder holding(boolean left) {
        return StatusNote.newBuilder()
                .setHolding(Holding.newBuilder()
                        .setShard(shard)
                        .setService(service.name)
                        .setLeft(left));
    }

    private Ending failure(@Nullable String cause) {
        return Ending.with(
                StatusNote.newBuilder().setFailure("shard %s failed on %s: %s".formatted(shard, service.name, cause)));
    }
}
