package io.rdmasim.bus;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.TextFiles;
import io.rdmasim.formats.yaml.Setting;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * How to use a Kafka cluster that is not our own.
 *
 * @param client Kafka's own client properties, such as those of SASL and TLS
 * @param replicas empty for the broker's default
 */
public record BusSettings(Map<String, String> client, String prefix, Optional<Short> replicas) {
    public static final String VARIABLE = "RDMASIM_KAFKA_CONFIG";
    public static final BusSettings DEFAULT = new BusSettings(Map.of(), "rdmasim", Optional.empty());

    private static final String PREFIX = "rdmasim.topic.prefix";
    private static final String REPLICAS = "rdmasim.replication.factor";

    /** From a properties file, or the defaults if {@code file} is blank. */
    public static BusSettings read(String file) {
        if (file.isBlank()) {
            return DEFAULT;
        }
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(TextFiles.read(Path.of(file))));
        } catch (IOException | IllegalArgumentException e) {
            throw new BadInputException(file, String.valueOf(e.getMessage()));
        }
        Map<String, String> client = new TreeMap<>();
        properties.stringPropertyNames().forEach(key -> client.put(key, properties.getProperty(key)));
        String prefix = Objects.requireNonNullElse(client.remove(PREFIX), DEFAULT.prefix)
                .strip();
        if (!prefix.matches("[A-Za-z0-9._-]{1,100}")) {
            throw new BadInputException(file, PREFIX + " holds only letters, digits, dots, - and _");
        }
        Optional<Short> replicas = Optional.ofNullable(client.remove(REPLICAS))
                .map(text -> (short) Setting.of(file, REPLICAS, text).integer(1, Short.MAX_VALUE));
        for (String key : client.keySet()) {
            if (key.startsWith("rdmasim.")) {
                throw new BadInputException(file, "unknown key " + key + Spelling.hint(key, List.of(PREFIX, REPLICAS)));
            }
        }
        // A file that is shared with other programs must not put our readers in their group.
        client.keySet()
                .removeAll(List.of(
                        ConsumerConfig.GROUP_ID_CONFIG,
                        ConsumerConfig.GROUP_INSTANCE_ID_CONFIG,
                        ProducerConfig.TRANSACTIONAL_ID_CONFIG));
        return new BusSettings(client, prefix, replicas);
    }

    /** Without the client's properties, which hold passwords. */
    @Override
    public String toString() {
        return "topics under " + prefix;
    }
}
