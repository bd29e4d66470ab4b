package io.rdmasim.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.formats.Json;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.LogRecord;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.fabric.Topology;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Writes a run's notable events to its log topic, as {@code events --json} prints them. Each record's {@code id} is its
 * place in the run's timeline, so every writer gives an event the same id. A writer continues after the last record that
 * it finds, and so the topic has no gaps. It has duplicates only where two writers overlapped.
 */
final class JsonLog implements Consumer<Event>, AutoCloseable {
    static final String ID = "id";

    /** JSON takes up to six bytes for a character, so a text of this length still fits a record. */
    private static final int MOST_CHARACTERS = 1 << 16;

    private final TopicPartition partition;
    private final EventText text;
    private final long firstMissingId;
    private final Publisher publisher;
    private long nextId;

    JsonLog(Bus bus, RunTopics topics, Topology topology) {
        partition = topics.log();
        text = new EventText(topology);
        firstMissingId = lastId(bus, topics) + 1;
        publisher = new Publisher(bus.bulkProducer(), () -> {});
    }

    /** Takes every event of the run in turn, from the first. */
    @Override
    public void accept(Event event) {
        text.learn(event);
        if (event.type().isNotable()) {
            if (nextId >= firstMissingId) {
                publisher.send(partition, List.of(), text.name(event.node()).getBytes(UTF_8), valueOf(event));
            }
            nextId++;
        }
    }

    /** Throws if any earlier write has failed. */
    void check() {
        publisher.check();
    }

    /** Waits until the broker has everything. */
    void flush() {
        publisher.flush();
    }

    @Override
    public void close() {
        publisher.close();
    }

    private byte[] valueOf(Event event) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put(ID, nextId);
        json.putAll(text.json(event));
        if (json.get("text") instanceof String whole && whole.length() > MOST_CHARACTERS) {
            json.put("text", whole.substring(0, MOST_CHARACTERS));
            json.put("truncated", true);
        }
        return Json.line(json).getBytes(UTF_8);
    }

    /** Returns the id of the last record, or -1 if there is none or it cannot be read, as after a user has trimmed the topic. */
    private static long lastId(Bus bus, RunTopics topics) {
        try (PartitionReader reader = new PartitionReader(bus, topics, topics.log())) {
            LogRecord last = reader.lastStored();
            return last == null
                    ? -1
                    : Json.read(last.value().newInput()).path(ID).asLong(-1);
        } catch (IOException | InfrastructureException e) {
            if (e instanceof InfrastructureException failure && BrokerFailures.isTransient(failure)) {
                throw failure;
            }
            return -1;
        }
    }
}
