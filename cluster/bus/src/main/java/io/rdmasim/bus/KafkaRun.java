package io.rdmasim.bus;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.proto.Assignment;
import io.rdmasim.proto.StatusNote;
import io.rdmasim.sim.observe.Detail;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;

/** Starts a run on the services. From then on it needs no runner. */
public final class KafkaRun {
    private final Bus bus;
    private final RunTopics topics;
    private final RunDefinition run;
    private final ClusterLayout layout;
    private final List<TopicPartition> boards = new ArrayList<>();

    /** Finds the services and shares the fabric out among them. Writes nothing yet. */
    public KafkaRun(Bus bus, String runId, ScenarioFile file, Detail detail, double pace) {
        ClusterLayout.requireSwitched(file.scenario().topology());
        this.bus = bus;
        topics = bus.topicsOf(runId);
        Map<Role, List<TopicPartition>> services = new EnumMap<>(Role.class);
        Deadline deadline = new Deadline(Bus.PATIENCE);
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
        run = new RunDefinition(file, layout.map(), detail, pace);
    }

    public List<String> warnings() {
        return layout.warnings();
    }

    public void start() {
        topics.create(bus, boards.size());
        try (Publisher publisher = new Publisher(bus, Publisher.RUNNER, () -> {})) {
            publisher.publish(topics.control(), Publisher.RUNNER, 0, run.toSpec());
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
        }
    }

    /** Starts it and follows it to its end. If that cannot be done, the run is given up. */
    public Outcome execute(RunListener listener) {
        start();
        try (LiveRun live = new LiveRun(bus, topics.runId())) {
            return live.await(listener);
        } catch (RuntimeException e) {
            abandon(e instanceof CancellationException ? "the runner was interrupted" : String.valueOf(e.getMessage()));
            throw e;
        }
    }

    /** The services see the note and let go. The topics keep what was recorded. */
    private void abandon(String why) {
        CompletableFuture<Void> told = CompletableFuture.runAsync(() -> {
            try (Publisher publisher = new Publisher(bus, Publisher.RUNNER, () -> {})) {
                publisher.note(topics, StatusNote.newBuilder().setFailure(why));
            }
        });
        // The broker may be what failed, and then there is nobody to tell.
        told.exceptionally(unreachable -> null)
                .completeOnTimeout(null, 3, TimeUnit.SECONDS)
                .join();
    }
}
