package io.rdmasim.bench;

import io.rdmasim.bus.Bus;
import io.rdmasim.bus.InfrastructureException;
import io.rdmasim.bus.RunTopics;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** The least that a round can cost: two threads that pass an empty record back and forth through the broker. */
final class BareBarrier {
    private BareBarrier() {}

    static double seconds(String kafka, String name, int rounds) {
        try (Bus bus = new Bus(kafka)) {
            RunTopics topics = new RunTopics(name);
            topics.create(bus, 2);
            long startedAt = System.nanoTime();
            CompletableFuture<Void> echo =
                    CompletableFuture.runAsync(() -> play(bus, topics, 1, rounds), side -> new Thread(side).start());
            play(bus, topics, 0, rounds);
            echo.join();
            return (System.nanoTime() - startedAt) / 1e9;
        }
    }

    /** Side 0 serves. */
    @SuppressWarnings(
            "FutureReturnValueIgnored") // A record that is not written ends the other side's wait with an error.
    private static void play(Bus bus, RunTopics topics, int side, int rounds) {
        TopicPartition other = topics.inbox(1 - side);
        try (KafkaProducer<byte[], byte[]> producer = bus.producer();
                KafkaConsumer<byte[], byte[]> inbox = bus.reader(topics.inbox(side))) {
            for (int turn = 0; turn < 2 * rounds; turn++) {
                if (turn % 2 == side) {
                    producer.send(new ProducerRecord<>(other.topic(), other.partition(), null, new byte[0]));
                } else if (inbox.poll(Duration.ofSeconds(30)).isEmpty()) {
                    throw new InfrastructureException("the other side of the barrier went silent");
                }
            }
        }
    }
}
