package io.rdmasim.bus;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Spelling;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;

/** The three topics of a run. They keep everything until they are deleted. */
public record RunTopics(String prefix, String runId) {
    private static final String RUN = ".run.";
    private static final String CONTROL = ".control";

    public RunTopics(String runId) {
        this(BusSettings.DEFAULT.prefix(), runId);
    }

    /** The runs that the broker holds, by id. */
    public static List<String> runIds(Bus bus) {
        String start = bus.prefix() + RUN;
        return bus.topics().stream()
                .filter(topic -> topic.startsWith(start) && topic.endsWith(CONTROL))
                .map(topic -> topic.substring(start.length(), topic.length() - CONTROL.length()))
                .sorted()
                .toList();
    }

    /** Refuses an id that the broker does not hold. */
    public static RunTopics existing(Bus bus, String runId) {
        List<String> known = runIds(bus);
        if (!known.contains(runId)) {
            throw new BadInputException(
                    bus.address(), "the broker holds no run '" + runId + "'" + Spelling.hint(runId, known));
        }
        return bus.topicsOf(runId);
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

    public void delete(Bus bus) {
        bus.await(
                bus.admin()
                        .deleteTopics(List.of(
                                inbox(0).topic(), events(0).topic(), control().topic()))
                        .all(),
                "delete the run's topics");
    }

    public void create(Bus bus, int shards) {
        bus.await(
                bus.admin()
                        .createTopics(List.of(
                                topic(bus, inbox(0), shards), topic(bus, events(0), shards), topic(bus, control(), 2)))
                        .all(),
                "create the run's topics");
    }

    private static NewTopic topic(Bus bus, TopicPartition sample, int partitions) {
        return bus.newTopic(sample.topic(), partitions)
                .configs(Map.of(
                        TopicConfig.RETENTION_MS_CONFIG,
                        "-1",
                        TopicConfig.RETENTION_BYTES_CONFIG,
                        "-1",
                        TopicConfig.CLEANUP_POLICY_CONFIG,
                        TopicConfig.CLEANUP_POLICY_DELETE));
    }
}
