package io.rdmasim.bus;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.run.AppFailedException;
import io.rdmasim.formats.run.Execution;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.proto.Assignment;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.sim.observe.Detail;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** The runner's side of a run on the services: it posts the shards, follows them, and gathers what they leave. */
public final class KafkaRun {
    /** Longer than a session and a restart together, so that a service that is coming back is not given up on. */
    private static final Duration MISSING_ROLE = Duration.ofSeconds(30);

    private static final Duration QUIET = Duration.ofSeconds(5);

    private final Bus bus;
    private final RunTopics topics;
    private final RunDefinition run;
    private final ClusterLayout layout;
    private final List<TopicPartition> boards = new ArrayList<>();

    /** Finds the services and shares the fabric out among them. Writes nothing yet. */
    public KafkaRun(Bus bus, String runId, ScenarioFile file, Detail detail, double pace) {
        ClusterLayout.requireSwitched(file.scenario().topology());
        this.bus = bus;
        topics = new RunTopics(runId);
        Map<Role, List<TopicPartition>> services = new EnumMap<>(Role.class);
        Deadline deadline = new Deadline(Bus.PATIENCE);
        for (Role role : Role.values()) {
            services.put(
                    role, ClusterLayout.needs(role, file.scenario()) ? awaitServices(bus, role, deadline) : List.of());
        }
        layout = ClusterLayout.of(
                file.scenario(), role -> requireNonNull(services.get(role)).size());
        for (Map.Entry<Role, List<TopicPartition>> role : services.entrySet()) {
            boards.addAll(role.getValue().subList(0, Collections.frequency(layout.roles(), role.getKey())));
        }
        run = new RunDefinition(file, layout.map(), detail, pace);
    }

    /** Waits until the role's group has settled with at least one service. */
    private static List<TopicPartition> awaitServices(Bus bus, Role role, Deadline deadline) {
        while (true) {
            List<TopicPartition> services = WorkBoard.services(bus, role);
            if (services != null && !services.isEmpty()) {
                return services;
            }
            if (deadline.hasPassed()) {
                throw new InfrastructureException(
                        services == null
                                ? "the group of " + role + "s on the broker at " + bus.address() + " does not settle"
                                : "no " + role + " is attached to the broker at " + bus.address());
            }
            Deadline.pause();
        }
    }

    public List<String> warnings() {
        return layout.warnings();
    }

    public Outcome execute(RunListener listener) {
        topics.create(bus, boards.size());
        RunStatus status = new RunStatus();
        try (Publisher publisher = new Publisher(bus, Publisher.RUNNER, () -> {})) {
            publisher.publish(topics.control(), Publisher.RUNNER, 0, run.toSpec());
            IntStream.range(0, boards.size())
                    .forEach(shard -> WorkBoard.post(publisher, boards.get(shard), assignment(shard)));
            publisher.flush();
        }
        try {
            follow(status, listener);
        } catch (AppFailedException e) {
            abandon(String.valueOf(e.getMessage()));
            RecordedRun.on(bus, topics).observations(listener::observed);
            throw e;
        } catch (InfrastructureException | KafkaException e) {
            abandon(String.valueOf(e.getMessage()));
            throw e;
        }
        RecordedRun recorded = RecordedRun.on(bus, topics);
        recorded.observations(listener::observed);
        List<Execution.ShardRun> shards = status.done().stream()
                .map(done -> new Execution.ShardRun(
                        done.getShard(),
                        layout.roles().get(done.getShard()).toString(),
                        done.getService(),
                        done.getRecords()))
                .toList();
        return new Outcome(recorded.total(), new Execution("kafka", status.rounds(), shards));
    }

    /** Takes the shards off the services. The topics keep what was recorded. May be called from any thread. */
    public void abandon(String why) {
        CompletableFuture<Void> told = CompletableFuture.runAsync(() -> {
            try (Publisher publisher = new Publisher(bus, Publisher.RUNNER, () -> {})) {
                IntStream.range(0, boards.size())
                        .forEach(shard -> WorkBoard.withdraw(publisher, boards.get(shard), assignment(shard)));
                publisher.note(topics, StatusNote.newBuilder().setFailure(why));
            }
        });
        // The broker may be what failed, and then there is nobody to tell.
        told.exceptionally(unreachable -> null)
                .completeOnTimeout(null, 3, TimeUnit.SECONDS)
                .join();
    }

    private void follow(RunStatus status, RunListener listener) {
        try (PartitionReader notes = new PartitionReader(bus, topics.status())) {
            Deadline quiet = new Deadline(QUIET);
            while (status.done().size() < boards.size()) {
                ConsumerRecord<byte[], byte[]> record = notes.poll();
                if (record != null) {
                    status.add(record, notes);
                    listener.reached(status.simulated());
                    quiet = new Deadline(QUIET);
                } else if (quiet.hasPassed()) {
                    // A long round is fine; a missing broker or role is not.
                    layout.roles().stream()
                            .distinct()
                            .forEach(role -> awaitServices(bus, role, new Deadline(MISSING_ROLE)));
                    quiet = new Deadline(QUIET);
                }
                String failure = status.failure();
                if (failure != null) {
                    throw status.isAppFailure()
                            ? new AppFailedException(failure)
                            : new InfrastructureException(failure);
                }
            }
        }
    }

    private Assignment assignment(int shard) {
        return Assignment.newBuilder().setRunId(topics.runId()).setShard(shard).build();
    }
}
