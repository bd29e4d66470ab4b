package io.rdmasim.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.google.protobuf.InvalidProtocolBufferException;
import io.rdmasim.formats.programs.ProgramDirs;
import io.rdmasim.proto.Assignment;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.Simulation;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A service's membership of its role's consumer group. It runs the shards that are posted on its partitions of the
 * {@link WorkBoard}. Each shard gets its own thread, because rerunning a shard can take longer than any poll interval.
 */
public final class ShardKeeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ShardKeeper.class);
    private static final Duration POLL = Duration.ofMillis(250);
    private static final Duration BOARD_CHECK = Duration.ofSeconds(10);

    /** A shard that this service is running. */
    public record Holding(String runId, int shard) {}

    private final Role role;
    private final ShardWorker.Service service;
    private final Thread thread = new Thread(this::keep, "shard-keeper");
    private final IdleHeap heap = new IdleHeap();

    private final Set<ShardWorker> running = ConcurrentHashMap.newKeySet();
    /** Workers that ended by an exception, such as a full heap outside their rounds. Their shards are taken again. */
    private final Set<ShardWorker> crashed = ConcurrentHashMap.newKeySet();
    /** The assignments posted on each partition that this service holds, with their workers once started. */
    private final Map<TopicPartition, Map<Assignment, Optional<ShardWorker>>> boards = new HashMap<>();
    /**
     * The partitions held when the group declared this service dead. Their workers run on until the next assignment.
     */
    private final Map<TopicPartition, Map<Assignment, Optional<ShardWorker>>> lost = new HashMap<>();

    /**
     * The offset to which a partition must be read before its workers start, since an assignment may be withdrawn
     * later.
     */
    private final Map<TopicPartition, Long> backlog = new HashMap<>();

    private volatile boolean member;
    private volatile boolean closed;

    /**
     * Creates a keeper. {@code name} identifies this process in a run's summary. {@code classpath} is read again for
     * each run that needs it.
     */
    public ShardKeeper(Supplier<Bus> buses, Role role, String name, String classpath, ProgramDirs programDirs) {
        this.role = role;
        service = new ShardWorker.Service(buses, role, name, classpath, programDirs, new ServiceCounters());
    }

    public void start() {
        thread.start();
    }

    public boolean isMember() {
        return member;
    }

    public ServiceCounters counters() {
        return service.counters();
    }

    /** Applies {@code look}, between two rounds, to each shard of the run that this service holds. */
    public <T> List<T> inspect(String runId, BiFunction<Simulation, Scenario, T> look) {
        return running.stream()
                .filter(worker -> worker.assignment().getRunId().equals(runId))
                .flatMap(worker -> worker.inspect(look).stream())
                .toList();
    }

    /** Returns the number of requests queued at the subnet administrators in this service. */
    public long administratorQueue() {
        return running.stream().mapToLong(ShardWorker::administratorQueue).sum();
    }

    public List<Holding> holdings() {
        return running.stream()
                .map(worker -> new Holding(
                        worker.assignment().getRunId(), worker.assignment().getShard()))
                .sorted(Comparator.comparing(Holding::runId).thenComparingInt(Holding::shard))
                .toList();
    }

    /** Leaves the group, so that others take over at once. */
    @Override
    public void close() {
        closed = true;
        try {
            thread.join(3000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void keep() {
        while (!closed) {
            try (Bus bus = service.buses().get()) {
                WorkBoard.create(bus, role);
                follow(bus);
            } catch (RuntimeException | OutOfMemoryError e) {
                LOG.warn("not attached to Kafka: {}", e.getMessage());
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            } finally {
                member = false;
                release(List.copyOf(boards.keySet()));
                expelLost();
            }
        }
    }

    private void follow(Bus bus) {
        Properties settings = new Properties();
        settings.put(ConsumerConfig.GROUP_ID_CONFIG, bus.boardOf(role));
        settings.put(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, CooperativeStickyAssignor.class.getName());
        settings.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
        settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 500);
        // Nothing is ever committed, so a partition is read from its start by whoever gets it.
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        try (KafkaConsumer<byte[], byte[]> consumer = bus.consumer(settings)) {
            consumer.subscribe(List.of(bus.boardOf(role)), new ConsumerRebalanceListener() {
                @Override
                public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                    partitions.forEach(partition ->
                            boards.put(partition, requireNonNullElseGet(lost.remove(partition), LinkedHashMap::new)));
                    expelLost();
                    backlog.putAll(consumer.endOffsets(partitions));
                    member = true;
                }

                @Override
                public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                    release(partitions);
                }

                /**
                 * Keeps the workers running. The cause is usually a long garbage collection pause, which restarting the
                 * shards would only repeat.
                 */
                @Override
                public void onPartitionsLost(Collection<TopicPartition> partitions) {
                    LOG.warn(
                            "silent for too long, so its shards may have moved; a larger heap or more services give shorter pauses");
                    backlog.clear();
                    lost.putAll(boards);
                    boards.clear();
                }
            });
            Deadline boardCheck = new Deadline(BOARD_CHECK);
            while (!closed) {
                // A member without partitions may mean that somebody has deleted the work topic.
                if (boards.isEmpty() && lost.isEmpty() && boardCheck.hasPassed()) {
                    WorkBoard.create(bus, role);
                    boardCheck = new Deadline(BOARD_CHECK);
                }
                heap.update(!running.isEmpty());
                consumer.poll(POLL).forEach(this::read);
                backlog.entrySet().removeIf(end -> consumer.position(end.getKey()) >= end.getValue());
                boards.forEach((board, posted) -> {
                    if (!backlog.containsKey(board)) {
                        posted.replaceAll((assignment, worker) -> worker.filter(earlier -> !crashed.remove(earlier))
                                .or(() -> Optional.of(startWorker(bus, assignment, board))));
                    }
                });
            }
        }
    }

    private void read(ConsumerRecord<byte[], byte[]> record) {
        Map<Assignment, Optional<ShardWorker>> posted =
                requireNonNull(boards.get(new TopicPartition(record.topic(), record.partition())));
        try {
            Assignment assignment = Assignment.parseFrom(record.key());
            if (record.value() != null) {
                posted.putIfAbsent(assignment, Optional.empty());
            } else if (posted.containsKey(assignment)) {
                posted.remove(assignment).ifPresent(ShardWorker::withdraw);
            }
        } catch (InvalidProtocolBufferException e) {
            LOG.warn(
                    "skipping the damaged record at offset {} of {}-{}",
                    record.offset(),
                    record.topic(),
                    record.partition());
        }
    }

    private ShardWorker startWorker(Bus bus, Assignment assignment, TopicPartition board) {
        ShardWorker worker = new ShardWorker(bus.topicsOf(assignment.getRunId()), assignment, board, service);
        running.add(worker);
        heap.update(true);
        Background.start("shard-" + assignment.getShard(), () -> {
            try {
                worker.run();
            } catch (RuntimeException | Error e) {
                crashed.add(worker);
                throw e;
            } finally {
                running.remove(worker);
            }
        });
        return worker;
    }

    private void expelLost() {
        lost.values().forEach(posted -> posted.values().forEach(worker -> worker.ifPresent(ShardWorker::expel)));
        lost.clear();
    }

    private void release(Collection<TopicPartition> partitions) {
        for (TopicPartition partition : partitions) {
            backlog.remove(partition);
            Map<Assignment, Optional<ShardWorker>> posted = boards.remove(partition);
            if (posted != null) {
                posted.values().forEach(worker -> worker.ifPresent(ShardWorker::withdraw));
            }
        }
    }
}
