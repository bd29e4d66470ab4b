package io.rdmasim.kafka;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.programs.FileChecksum;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.proto.Assignment;
import io.rdmasim.runtime.recorded.RunDefinition;
import io.rdmasim.sim.observe.Detail;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.apache.kafka.common.TopicPartition;

/** Starts a run on the services. Once started, the run continues without this process. */
public final class KafkaRun {
    private final Bus bus;
    private final RunTopics topics;
    private final RunDefinition run;
    private final ClusterLayout layout;
    private final List<TopicPartition> boards = new ArrayList<>();

    /** Finds the services and shares the fabric out among them. Writes nothing yet. */
    public KafkaRun(Bus bus, String runId, ScenarioFile file, Detail detail, double pace) {
        RunDefinition.requireDivisible(file.scenario().topology());
        this.bus = bus;
        topics = bus.topicsOf(runId);
        Map<Role, List<TopicPartition>> services = new EnumMap<>(Role.class);
        Deadline deadline = new Deadline(Bus.ADMIN_TIMEOUT);
        for (Role role : Role.values()) {
            services.put(
                    role,
                    ClusterLayout.needs(role, file.scenario())
                            ? WorkBoard.awaitServices(bus, role, deadline)
                            : List.of());
        }
        layout = ClusterLayout.of(
                file.scenario(), role -> requireNonNull(services.get(role)).size());
        for (Map.Entry<Role, List<TopicPartition>> role : services.entrySet()) {
            boards.addAll(role.getValue().subList(0, Collections.frequency(layout.roles(), role.getKey())));
        }
        run = new RunDefinition(
                file,
                layout.map(),
                detail,
                pace,
                FileChecksum.namedBy(file.scenario().realPrograms()));
    }

    public List<String> warnings() {
        return layout.warnings();
    }

    /**
     * Starts the run and returns. The shards monitor each other, so this process watches only until a service has taken
     * one of them.
     */
    public void start() {
        post();
        Background.attempt("start-" + topics.runId(), Duration.ZERO, this::awaitFirstHolder);
    }

    /** Starts the run and follows it to its end. If following fails, the run is marked as failed. */
    public Outcome execute(RunListener listener) {
        post();
        try (LiveRun live = new LiveRun(bus, topics.runId())) {
            return live.await(listener);
        } catch (RuntimeException e) {
            abandon(e instanceof CancellationException ? "the runner was interrupted" : String.valueOf(e.getMessage()));
            throw e;
        }
    }

    private void post() {
        topics.create(bus, boards.size());
        try (Publisher publisher = new Publisher(bus)) {
            publisher.define(topics, run.toSpec());
            publisher.flush();
            for (int shard = 0; shard < boards.size(); shard++) {
                WorkBoard.post(
                        publisher,
                        boards.get(shard),
                        Assignment.newBuilder()
                                .setRunId(topics.runId())
                                .setShard(shard)
                                .build());
            }
            publisher.flush();
        } catch (RuntimeException e) {
            abandon("the run could not be started: " + e.getMessage());
            throw e;
        }
    }

    private void awaitFirstHolder() {
        Deadline deadline = new Deadline(Stalls.LIMIT);
        try (PartitionReader notes = new PartitionReader(bus, topics, topics.status())) {
            while (notes.poll(PartitionReader.POLL) == null) {
                if (deadline.hasPassed()) {
                    // The broker may have been unreachable, so confirm that the partition is really empty.
                    if (notes.nextStored() == null) {
                        abandon(Stalls.silence(bus, topics));
                    }
                    return;
                }
            }
        }
    }

    /** Tries to mark the run as failed. This is best effort, because the broker itself may be what failed. */
    private void abandon(String cause) {
        Background.attempt("abandon-" + topics.runId(), Duration.ofSeconds(3), () -> {
            if (!cause.equals(RunTopics.DELETED) && !topics.isDeleted(bus)) {
                topics.fail(bus, cause);
            }
        });
    }
}
