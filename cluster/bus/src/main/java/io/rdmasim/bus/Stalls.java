package io.rdmasim.bus;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;

/** Says why a run stands still, and how long it may. */
final class Stalls {
    /** How often the holder of a shard shows that it is there. */
    static final Duration HEARTBEAT = Duration.ofSeconds(5);

    /**
     * How many heartbeats a shard may miss: enough for a broker's and a service's sessions to expire one after the other.
     * They are counted, not timed, so a pause of the one who counts, or of the whole broker, fails no run.
     */
    static final int MOST_MISSED = 12;

    static final Duration LIMIT = HEARTBEAT.multipliedBy(MOST_MISSED);

    private Stalls() {}

    /** A partition of the run that can be neither read nor written, as one broker sees it. */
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
                        List.of().equals(WorkBoard.services(bus, role))
                                ? WorkBoard.noService(bus, role)
                                : "it was never posted on %s, or no %s can take it; see their logs"
                                        .formatted(bus.boardOf(role), role));
    }

    /** For a run from which nothing at all has been heard within the limit. */
    static String silence(Bus bus, RunTopics topics) {
        return leaderless(bus, topics)
                .map(Stalls::noLeader)
                .orElse("no service has held a shard of the run for %s s; see the services' logs"
                        .formatted(LIMIT.toSeconds()));
    }
}
