package io.rdmasim.kafka;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.run.RunIds;
import io.rdmasim.kafka.TopicCatalog.Presence;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.RecordedRun;
import io.rdmasim.runtime.recorded.RunStatus;
import io.rdmasim.runtime.rounds.ShardLog.Partition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/** The four topics of a run. They keep everything until they are deleted. */
public record RunTopics(String prefix, String runId) {
    static final String DELETED = "the run was deleted";

    private static final String RUN = ".run.";
    private static final String CONTROL = ".control";
    private static final int CONTROL_PARTITIONS = 2;
    private static final Duration TO_STOP_HOLDERS = Duration.ofSeconds(8);
    private static final Duration TO_ASK = Duration.ofSeconds(3);

    public RunTopics(String runId) {
        this(BusSettings.DEFAULT.prefix(), runId);
    }

    /** The runs that the broker holds, by id. One that another process has just started may be missing. */
    public static List<String> runIds(Bus bus) {
        List<NewTopic> candidates = bus.catalog().candidates().stream()
                .filter(topic -> idIn(bus.prefix(), topic).isPresent())
                .map(topic -> topic(bus, topic, CONTROL_PARTITIONS))
                .toList();
        return bus.catalog().askController(candidates).entrySet().stream()
                .filter(answer -> answer.getValue() != Presence.ABSENT)
                .flatMap(answer -> idIn(bus.prefix(), answer.getKey()).stream())
                .sorted()
                .toList();
    }

    /** Returns the run's id if this is the name of a control topic. */
    static Optional<String> idIn(String prefix, String topic) {
        String start = prefix + RUN;
        return Optional.of(topic)
                .filter(name -> name.startsWith(start))
                .map(name -> name.substring(start.length()))
                .filter(rest -> rest.endsWith(CONTROL))
                .map(rest -> rest.substring(0, rest.length() - CONTROL.length()));
    }

    /** Returns the topics of a run. Throws if the broker has no run with this id. */
    static RunTopics existing(Bus bus, String runId) {
        RunTopics topics = bus.topicsOf(runId);
        Presence presence = bus.catalog().askController(topics.controlTopic(bus));
        if (presence == Presence.ABSENT
                || (presence == Presence.UNKNOWN && !runIds(bus).contains(runId))) {
            throw new NoSuchRunException(bus, runId);
        }
        return topics;
    }

    /** Returns the whole id of the run that a user means by an id or the start of one. Throws unless there is just one. */
    public static String completeId(Bus bus, String given) {
        RunTopics topics = bus.topicsOf(given);
        // One broker's list may lack a new run, and must not turn that run's whole id into the start of another.
        if (bus.catalog().askController(topics.controlTopic(bus)) == Presence.PRESENT) {
            return given;
        }
        return RunIds.complete(given, runIds(bus)).orElseThrow(() -> new NoSuchRunException(bus, given));
    }

    /**
     * Returns the topics of the run that a user wants deleted. Only a generated id may be shortened here. Otherwise
     * deleting {@code try-1} for a second time would delete {@code try-10}.
     */
    public static RunTopics toDelete(Bus bus, String given) {
        String id = completeId(bus, given);
        if (!id.equals(given) && !RunIds.isGenerated(id)) {
            throw new NoSuchRunException(bus.address(), given, "; to delete '" + id + "', give that whole id");
        }
        return bus.topicsOf(id);
    }

    /** Whether one broker knows the run. That is cheap to ask, but a broker may not know a new run yet. */
    public boolean isKnown(Bus bus) {
        return bus.catalog()
                .describe(control().topic())
                .filter(topic -> topic.partitions().size() >= CONTROL_PARTITIONS)
                .isPresent();
    }

    /**
     * Returns true only if the run is certainly deleted. It asks the controller only when a broker does not know the
     * run, so it is cheap to call often. A control topic with too few partitions counts as deleted, because a broker
     * that creates topics on demand can recreate it that way.
     */
    boolean isDeleted(Bus bus) {
        return bus.catalog()
                .describe(control().topic())
                .map(topic -> topic.partitions().size() < CONTROL_PARTITIONS)
                .orElseGet(() -> bus.catalog().askController(controlTopic(bus)) == Presence.ABSENT);
    }

    /**
     * Throws if the run has been deleted, wholly or in part. It returns if the broker does not tell within a few
     * seconds, so that the caller's own limit for a silent broker holds.
     */
    void checkNotDeleted(Bus bus) {
        AtomicReference<@Nullable String> finding = new AtomicReference<>();
        Background.attempt(
                "check-" + runId, TO_ASK, () -> finding.set(deletion(bus).orElse(null)));
        String message = finding.get();
        if (message != null) {
            throw new InfrastructureException(message);
        }
    }

    /**
     * Tells whether the run is in progress. One that is damaged or was never started is not. Throws if the broker
     * cannot tell at the moment.
     */
    public boolean isRunning(Bus bus) {
        try {
            return !isDeleted(bus) && read(bus).state().equals("running");
        } catch (InfrastructureException | BadInputException e) {
            if (BrokerFailures.isTransient(e)) {
                throw e;
            }
            return false;
        }
    }

    /** Returns the partition that carries a shard's incoming packets and round messages. */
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

    /** The notable events as JSON. A run of release 0.1.0 has no such topic, and rdmasim needs it for nothing. */
    TopicPartition log() {
        return new TopicPartition(prefix + RUN + runId + ".log", 0);
    }

    boolean hasLog(Bus bus) {
        return !isAbsent(bus, log().topic());
    }

    public TopicPartition onKafka(Partition partition) {
        return switch (partition.topic()) {
            case PACKETS -> inbox(partition.shard());
            case EVENTS -> events(partition.shard());
            case CONTROL -> partition.equals(Partition.STATUS) ? status() : control();
        };
    }

    /** Reads the run as it is recorded now. */
    RecordedRun read(Bus bus) {
        return new RecordedRun(new KafkaRunLog(bus, this));
    }

    /** Lists the topics. The control topic is last, so that a run whose deletion was interrupted is still listed. */
    List<String> names() {
        return List.of(
                log().topic(), inbox(0).topic(), events(0).topic(), control().topic());
    }

    /** Deletes the run's topics, whatever state the run is in. */
    public void delete(Bus bus) {
        Background.attempt("stop-holders-" + runId, TO_STOP_HOLDERS, () -> stopHolders(bus));
        names().forEach(topic -> bus.catalog().delete(List.of(topic)));
    }

    public void create(Bus bus, int shards) {
        bus.catalog()
                .create(
                        List.of(
                                topic(bus, inbox(0).topic(), shards),
                                topic(bus, events(0).topic(), shards),
                                topic(bus, log().topic(), 1),
                                controlTopic(bus)),
                        "create the run's topics");
    }

    /** Marks the run as failed. The services then release their shards, and the topics keep what was recorded. */
    void fail(Bus bus, String cause) {
        try (Publisher publisher = new Publisher(bus)) {
            publisher.fail(this, cause);
            publisher.flush();
        }
    }

    /**
     * Makes the holders release their shards. Further writes would recreate the topics on a broker that creates them on
     * demand.
     */
    private void stopHolders(Bus bus) {
        Deadline deadline = new Deadline(TO_STOP_HOLDERS);
        try (PartitionReader notes = new PartitionReader(bus, this, status())) {
            RunStatus status = new RunStatus().catchUp(notes);
            if (status.isHeld() && status.failure() == null && !deadline.hasPassed()) {
                fail(bus, DELETED);
            }
            while (status.isHeld() && !deadline.hasPassed()) {
                status.follow(notes, PartitionReader.POLL);
            }
        }
    }

    /** Describes what has been deleted. The control topic goes last, so an interrupted deletion leaves it alone behind. */
    private Optional<String> deletion(Bus bus) {
        Optional<String> missing = Stream.of(inbox(0).topic(), events(0).topic())
                .filter(name -> isAbsent(bus, name))
                .findFirst();
        return isDeleted(bus) ? Optional.of(DELETED) : missing.map(name -> DELETED + ", or at least its topic " + name);
    }

    private static boolean isAbsent(Bus bus, String name) {
        return bus.catalog().describe(name).isEmpty()
                && bus.catalog().askController(topic(bus, name, 1)) == Presence.ABSENT;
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
