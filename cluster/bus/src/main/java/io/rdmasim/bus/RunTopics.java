package io.rdmasim.bus;

import io.rdmasim.bus.TopicCatalog.Presence;
import io.rdmasim.formats.BadInputException;
import io.rdmasim.runtime.rounds.Parties;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;

/** The three topics of a run. They keep everything until they are deleted. */
public record RunTopics(String prefix, String runId) {
    static final String DELETED = "the run was deleted";

    private static final String RUN = ".run.";
    private static final String CONTROL = ".control";
    private static final int CONTROL_PARTITIONS = 2;
    private static final Duration TO_LET_GO = Duration.ofSeconds(8);

    public RunTopics(String runId) {
        this(BusSettings.DEFAULT.prefix(), runId);
    }

    /** The runs that the broker holds, by id. One that another process has just started may be missing. */
    public static List<String> runIds(Bus bus) {
        String start = bus.prefix() + RUN;
        List<NewTopic> candidates = bus.catalog().candidates().stream()
                .filter(topic -> topic.startsWith(start)
                        && topic.substring(start.length()).endsWith(CONTROL))
                .map(topic -> topic(bus, topic, CONTROL_PARTITIONS))
                .toList();
        return bus.catalog().askController(candidates).entrySet().stream()
                .filter(answer -> answer.getValue() != Presence.ABSENT)
                .map(Map.Entry::getKey)
                .map(topic -> topic.substring(start.length(), topic.length() - CONTROL.length()))
                .sorted()
                .toList();
    }

    /** Refuses an id that the broker does not hold. */
    public static RunTopics existing(Bus bus, String runId) {
        RunTopics topics = bus.topicsOf(runId);
        Presence presence = bus.catalog().askController(topics.controlTopic(bus));
        if (presence == Presence.ABSENT
                || (presence == Presence.UNKNOWN && !runIds(bus).contains(runId))) {
            throw new NoSuchRunException(bus, runId);
        }
        return topics;
    }

    /**
     * True only if that is certain. It troubles the controller only when a broker does not know the run, so it may be
     * asked often. A broker that creates topics on demand can bring a deleted one back, with too few partitions.
     */
    public boolean isDeleted(Bus bus) {
        return bus.catalog()
                .describe(control().topic())
                .map(topic -> topic.partitions().size() < CONTROL_PARTITIONS)
                .orElseGet(() -> bus.catalog().askController(controlTopic(bus)) == Presence.ABSENT);
    }

    /** A run that is damaged or was never started is not running. Throws if the broker cannot tell at the moment. */
    public boolean isRunning(Bus bus) {
        try {
            return !isDeleted(bus) && RecordedRun.on(bus, this).state().equals("running");
        } catch (InfrastructureException | BadInputException e) {
            if (InfrastructureException.mayPass(e)) {
                throw e;
            }
            return false;
        }
    }

    /** The packets and MADs that are sent to a shard, with the markers of the rounds. */
    public TopicPartition inbox(int shard) {
        return new TopicPartition(prefix + RUN + runId + ".packets", shard);
    }

    /** What a shard observed. */
    TopicPartition events(int shard) {
        return new TopicPartition(prefix + RUN + runId + ".events", shard);
    }

    /** The run's specification, then its amendments and each shard's result. */
    TopicPartition control() {
        return new TopicPartition(prefix + RUN + runId + CONTROL, 0);
    }

    TopicPartition status() {
        return new TopicPartition(prefix + RUN + runId + CONTROL, 1);
    }

    /** Every partition, the control topic's last: a reader takes the run to be there once its specification is. */
    List<TopicPartition> partitions(int shards) {
        return Stream.concat(
                        IntStream.range(0, shards).boxed().flatMap(shard -> Stream.of(inbox(shard), events(shard))),
                        Stream.of(status(), control()))
                .toList();
    }

    /** The control topic comes last, so that a run whose deletion was cut short is still listed. */
    List<String> names() {
        return List.of(inbox(0).topic(), events(0).topic(), control().topic());
    }

    /** Whatever state the run is in. */
    public void delete(Bus bus) {
        Background.attempt("dismiss-" + runId, TO_LET_GO, () -> dismissHolders(bus));
        names().forEach(topic -> bus.catalog().delete(List.of(topic)));
    }

    public void create(Bus bus, int shards) {
        bus.catalog()
                .create(
                        List.of(
                                topic(bus, inbox(0).topic(), shards),
                                topic(bus, events(0).topic(), shards),
                                controlTopic(bus)),
                        "create the run's topics");
    }

    /** Ends the run as failed. The services see the note and let go, and the topics keep what was recorded. */
    void fail(Bus bus, String cause) {
        try (Publisher publisher = new Publisher(bus, Parties.RUNNER, () -> {})) {
            publisher.fail(this, cause);
            publisher.flush();
        }
    }

    /** A shard that went on writing would bring the topics back, on a broker that creates them on demand. */
    private void dismissHolders(Bus bus) {
        Deadline deadline = new Deadline(TO_LET_GO);
        try (PartitionReader notes = new PartitionReader(bus, status())) {
            RunStatus status = new RunStatus().catchUp(notes);
            if (status.isHeld() && status.failure() == null && !deadline.hasPassed()) {
                fail(bus, DELETED);
            }
            while (status.isHeld() && !deadline.hasPassed()) {
                status.follow(notes, PartitionReader.POLL);
            }
        }
    }

    private NewTopic controlTopic(Bus bus) {
        return topic(bus, control().topic(), CONTROL_PARTITIONS);
    }

    private static NewTopic topic(Bus bus, String name, int partitions) {
        return bus.newTopic(name, partitions)
                .configs(Map.of(
                        TopicConfig.RETENTION_MS_CONFIG,
                        "-1",
                        TopicConfig.RETENTION_BYTES_CONFIG,
                        "-1",
                        TopicConfig.CLEANUP_POLICY_CONFIG,
                        TopicConfig.CLEANUP_POLICY_DELETE));
    }
}
