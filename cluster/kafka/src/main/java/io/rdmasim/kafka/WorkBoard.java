package io.rdmasim.kafka;

import static java.util.Objects.requireNonNull;

import io.rdmasim.proto.Assignment;
import io.rdmasim.runtime.InfrastructureException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;

/**
 * The permanent topic on which shards are posted for the services of one role, which read it as one consumer group.
 * Kafka assigns each partition, and so each shard, to a service. A run can therefore start without a rebalance.
 */
public final class WorkBoard {
    /** The topic's number of partitions, which is also the most services of one role that can have work. */
    public static final int PARTITIONS = 32;

    private WorkBoard() {}

    /**
     * Returns one partition for each service of the role, or null while the group is rebalancing. A member that has no
     * partition yet means that another rebalance is coming.
     */
    public static @Nullable List<TopicPartition> services(Bus bus, Role role) {
        ConsumerGroupDescription group;
        try {
            group = requireNonNull(bus.await(
                            bus.admin()
                                    .describeConsumerGroups(List.of(bus.boardOf(role)))
                                    .all(),
                            "look for a " + role)
                    .get(bus.boardOf(role)));
        } catch (InfrastructureException e) {
            if (BrokerFailures.isCausedBy(e, GroupIdNotFoundException.class)) {
                return List.of();
            }
            throw e;
        }
        List<Set<TopicPartition>> holdings = group.members().stream()
                .map(member -> member.assignment().topicPartitions())
                .filter(held -> !held.isEmpty())
                .toList();
        boolean settled = group.groupState() == GroupState.STABLE
                && holdings.size() == Math.min(PARTITIONS, group.members().size())
                && holdings.stream().mapToInt(Set::size).sum() == PARTITIONS;
        if (!settled) {
            return group.members().isEmpty() ? List.of() : null;
        }
        Comparator<TopicPartition> byNumber = Comparator.comparingInt(TopicPartition::partition);
        return holdings.stream()
                .map(held -> Collections.min(held, byNumber))
                .sorted(byNumber)
                .toList();
    }

    /**
     * Tells whether the role's group is stable with this many services. A broker that is too busy to answer gives false,
     * so that only the caller's own limit ends a wait.
     */
    public static boolean hasServices(Bus bus, Role role, int count) {
        try {
            List<TopicPartition> attached = services(bus, role);
            return attached != null && attached.size() == count;
        } catch (InfrastructureException e) {
            if (!BrokerFailures.isTransient(e)) {
                throw e;
            }
            return false;
        }
    }

    /** Waits until the role's group is stable and has a service. Transient broker failures are retried meanwhile. */
    static List<TopicPartition> awaitServices(Bus bus, Role role, Deadline deadline) {
        for (; ; Deadline.pause()) {
            List<TopicPartition> services;
            try {
                services = services(bus, role);
            } catch (InfrastructureException e) {
                if (deadline.hasPassed() || !BrokerFailures.isTransient(e)) {
                    throw e;
                }
                continue;
            }
            if (services != null && !services.isEmpty()) {
                return services;
            }
            if (deadline.hasPassed()) {
                throw new InfrastructureException(services == null ? unsettled(bus, role) : noService(bus, role));
            }
        }
    }

    /** Says that the role has no service, if that is so. A group that is rebalancing has some. */
    static Optional<String> absence(Bus bus, Role role) {
        return List.of().equals(services(bus, role)) ? Optional.of(noService(bus, role)) : Optional.empty();
    }

    private static String noService(Bus bus, Role role) {
        return "no " + role + " is attached to the broker at " + bus.address();
    }

    static void create(Bus bus, Role role) {
        NewTopic topic = bus.newTopic(bus.boardOf(role), PARTITIONS)
                .configs(Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
        try {
            bus.await(bus.admin().createTopics(List.of(topic)).all(), "create " + topic.name());
        } catch (InfrastructureException e) {
            if (!BrokerFailures.isCausedBy(e, TopicExistsException.class)) {
                throw e;
            }
        }
    }

    /**
     * Posts an assignment as a record's key. The empty value distinguishes it from a withdrawal, whose value is null.
     */
    static void post(Publisher publisher, TopicPartition board, Assignment assignment) {
        publisher.send(board, RecordType.ASSIGNMENT, assignment.toByteArray(), new byte[0]);
    }

    static void withdraw(Publisher publisher, TopicPartition board, Assignment assignment) {
        publisher.send(board, RecordType.ASSIGNMENT, assignment.toByteArray(), null);
    }

    private static String unsettled(Bus bus, Role role) {
        return bus.catalog()
                .describe(bus.boardOf(role))
                .filter(topic -> topic.partitions().size() != PARTITIONS)
                .map(topic -> "%s needs %s partitions but has %s; delete it, and the services will create it again"
                        .formatted(topic.name(), PARTITIONS, topic.partitions().size()))
                .orElse("the group of " + role + "s on the broker at " + bus.address() + " does not settle");
    }
}
