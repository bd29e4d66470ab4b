package io.rdmasim.bench;

import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.RunTopics;
import io.rdmasim.runtime.InfrastructureException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** The least that a round of all shards can cost: each process writes an empty record, and waits for those of all. */
public final class BareBarrier {
    private static final int PROCESSES = 3;

    private BareBarrier() {}

    /** Runs twice as many rounds, and measures the second half. Their CPU time cannot be told from that of the first. */
    static Usage measure(Product.Cluster cluster, int rounds) throws IOException, InterruptedException {
        Path log = Files.createTempFile(cluster.product().scratch(), "barrier", ".log");
        String name = log.getFileName().toString().replace(".log", "");
        try (Bus bus = new Bus(cluster.kafka())) {
            new RunTopics(name).create(bus, 1);
        }
        ProcessBuilder party = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-Dslf4j.internal.verbosity=ERROR",
                "-cp",
                System.getProperty("java.class.path"),
                BareBarrier.class.getName(),
                cluster.kafka(),
                name,
                String.valueOf(rounds));
        List<Process> others = new ArrayList<>();
        try {
            for (int i = 1; i < PROCESSES; i++) {
                others.add(party.redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start());
            }
            Usage all = Usage.of(party, log, cluster.processes());
            List<String> lines = Files.readAllLines(log);
            return new Usage(Double.NaN, Double.parseDouble(lines.get(lines.size() - 1)), all.peakMib());
        } finally {
            others.forEach(Process::destroy);
        }
    }

    /** One party. Takes the broker, the topics' name and the rounds, and prints the seconds of the second half. */
    @SuppressWarnings("FutureReturnValueIgnored") // A record that is not written ends every wait with an error.
    public static void main(String[] args) {
        TopicPartition markers = new RunTopics(args[1]).inbox(0);
        int rounds = Integer.parseInt(args[2]);
        try (Bus bus = new Bus(args[0]);
                KafkaProducer<byte[], byte[]> producer = bus.producer();
                KafkaConsumer<byte[], byte[]> reader = bus.reader(markers)) {
            long warmAt = 0;
            for (long round = 0, seen = 0; round < 2L * rounds; round++) {
                warmAt = round == rounds ? System.nanoTime() : warmAt;
                producer.send(new ProducerRecord<>(markers.topic(), markers.partition(), null, new byte[0]));
                while (seen < (round + 1) * PROCESSES) {
                    int count = reader.poll(Duration.ofSeconds(30)).count();
                    if (count == 0) {
                        throw new InfrastructureException("a party to the barrier went silent");
                    }
                    seen += count;
                }
            }
            System.out.println((System.nanoTime() - warmAt) / 1e9);
        }
    }
}
