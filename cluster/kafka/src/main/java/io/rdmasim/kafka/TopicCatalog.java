package io.rdmasim.kafka;

import static java.util.Objects.requireNonNull;

import io.rdmasim.runtime.InfrastructureException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Creates, finds and deletes topics. Any one broker answers a listing or a description from its own copy of the metadata,
 * which can be seconds behind. Only the controller knows whether a topic exists.
 */
final class TopicCatalog {
    /** Whether a topic exists. The controller does not tell an account that may not create the topic. */
    enum Presence {
        PRESENT,
        ABSENT,
        UNKNOWN
    }

    private final Bus bus;
    private final Set<String> createdHere = ConcurrentHashMap.newKeySet();

    TopicCatalog(Bus bus) {
        this.bus = bus;
    }

    /** Creates the topics. If any creation fails, those that succeeded are deleted again. */
    void create(List<NewTopic> topics, String action) {
        Map<String, KafkaFuture<Void>> results =
                bus.admin().createTopics(topics).values();
        try {
            bus.await(KafkaFuture.allOf(results.values().toArray(KafkaFuture<?>[]::new)), action);
        } catch (InfrastructureException e) {
            delete(results.entrySet().stream()
                    .filter(result ->
                            result.getValue().isDone() && !result.getValue().isCompletedExceptionally())
                    .map(Map.Entry::getKey)
                    .toList());
            throw e;
        }
        createdHere.addAll(results.keySet());
    }

    /** Deletes topics, ignoring those that do not exist. */
    void delete(List<String> topics) {
        bus.admin().deleteTopics(topics).topicNameValues().forEach((topic, result) -> {
            try {
                bus.await(result, "delete " + topic);
            } catch (InfrastructureException e) {
                if (!BrokerFailures.isCausedBy(e, UnknownTopicOrPartitionException.class)) {
                    throw e;
                }
            }
            createdHere.remove(topic);
        });
    }

    /** The topics that one broker lists, and those that this process has created. Some may have been deleted. */
    Set<String> candidates() {
        Set<String> names = new TreeSet<>(createdHere);
        names.addAll(bus.await(bus.admin().listTopics().names(), "list topics"));
        return names;
    }

    /** Describes a topic as one broker sees it. An empty result does not prove that the topic is absent. */
    Optional<TopicDescription> describe(String topic) {
        try {
            return Optional.of(requireNonNull(
                    bus.await(bus.admin().describeTopics(List.of(topic)).allTopicNames(), "describe " + topic)
                            .get(topic)));
        } catch (InfrastructureException e) {
            if (BrokerFailures.isCausedBy(e, UnknownTopicOrPartitionException.class)
                    || BrokerFailures.isCausedBy(e, InvalidTopicException.class)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Asks whether topics exist by a validate-only creation, which every broker forwards to the controller. */
    Map<String, Presence> askController(List<NewTopic> topics) {
        Map<String, Presence> answers = new TreeMap<>();
        bus.admin()
                .createTopics(topics, new CreateTopicsOptions().validateOnly(true))
                .values()
                .forEach((topic, trial) -> answers.put(topic, presence(topic, trial)));
        return answers;
    }

    Presence askController(NewTopic topic) {
        return requireNonNull(askController(List.of(topic)).get(topic.name()));
    }

    private Presence presence(String topic, KafkaFuture<Void> trial) {
        try {
            bus.await(trial, "look for " + topic);
            return Presence.ABSENT;
        } catch (InfrastructureException e) {
            if (BrokerFailures.isCausedBy(e, TopicExistsException.class)) {
                return Presence.PRESENT;
            }
            if (BrokerFailures.isTransient(e)) {
                throw e;
            }
            return BrokerFailures.isCausedBy(e, InvalidTopicException.class) ? Presence.ABSENT : Presence.UNKNOWN;
        }
    }
}
