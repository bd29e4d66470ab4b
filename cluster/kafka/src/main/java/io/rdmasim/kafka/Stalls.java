package io.rdmasim.kafka;

import io.rdmasim.runtime.recorded.RunStatus;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;

/** The time limits for a stalled run, and the messages that explain a stall. */
final class Stalls {
    /** The interval between the heartbeats of a shard's holder. */
    static final Duration HEARTBEAT = Duration.ofSeconds(5);

    static final Duration LIMIT = HEARTBEAT.multipliedBy(RunStatus.MOST_MISSED);

    private Stalls() {}

    /** Finds a partition of the run that has no leader, according to one broker. */
    static Optional<TopicPartition> leaderless(Bus bus, RunTopics topics) {
        return topics.names().stream()
                .flatMap(topic -> bus.catalog().describe(topic).stream())
                .flatMap(topic -> topic.partitions().stream()
                        .filter(partition -> Optional.ofNullable(partition.leader())
                                .map(Node::isEmpty)
                                .orElse(true))
                        .map(partition -> new TopicPartition(topic.name(), partition.partition())))
                .findFirst();
    }

    static String noLeader(TopicPartition partition) {
        return partition + " has no leader: no broker that holds an up-to-date copy of it is running";
    }

    static String noHolder(Bus bus, int shard, Role role) {
        return "shard %s has had no holder for %s s: %s"
                .formatted(
                        shard,
                        LIMIT.toSeconds(),
                        WorkBoard.absence(bus, role)
                                .orElse("it was never posted on %s, or no %s can take it; see their logs"
                                        .formatted(bus.boardOf(role), role)));
    }

    /** Explains why no note at all has come from a run within the limit. */
    static String silence(Bus bus, RunTopics topics) {
        return leaderless(bus, topics)
                .map(Stalls::noLeader)
                .orElse("no service has held a shard of the run for %s s; see the services' logs"
                        .formatted(LIMIT.toSeconds()));
    }
}
