package io.rdmasim.kafka;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.TextFiles;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;

/**
 * The user's settings for a Kafka cluster.
 *
 * @param client Kafka client properties, such as those for SASL and TLS
 * @param replicas the replication factor, or empty for the broker's default
 * @param warnings messages for the user about properties that are ignored or unknown
 */
public record BusSettings(Map<String, String> client, String prefix, Optional<Short> replicas, List<String> warnings) {
    public static final String VARIABLE = "RDMASIM_KAFKA_CONFIG";
    public static final BusSettings DEFAULT = new BusSettings(Map.of(), "rdmasim", Optional.empty(), List.of());

    private static final String PREFIX = "rdmasim.topic.prefix";
    private static final String REPLICAS = "rdmasim.replication.factor";

    /** Reads a properties file, or returns the defaults if {@code file} is blank. */
    public static BusSettings read(String file) {
        if (file.isBlank()) {
            return DEFAULT;
        }
        if (file.contains("=") && !Files.exists(Path.of(file))) {
            // Do not quote the argument as other messages do: it looks like properties, and may hold a password.
            throw new BadInputException(
                    "--kafka-config or " + VARIABLE, "no such file; give a file's name, and not the properties");
        }
        String text = TextFiles.read(Path.of(file));
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(text));
        } catch (IOException | IllegalArgumentException e) {
            throw new BadInputException(file, "has a malformed Unicode escape; write each backslash of a value twice");
        }
        Map<String, String> client = new TreeMap<>();
        properties.stringPropertyNames().forEach(key -> client.put(key, properties.getProperty(key)));
        String prefix = Objects.requireNonNullElse(client.remove(PREFIX), DEFAULT.prefix)
                .strip();
        if (!prefix.matches("[A-Za-z0-9._-]{1,100}")) {
            throw new BadInputException(file, PREFIX + " holds only letters, digits, dots, - and _");
        }
        Optional<Short> replicas =
                Optional.ofNullable(client.remove(REPLICAS)).map(value -> replicas(file, value.strip()));
        for (String key : client.keySet()) {
            if (key.startsWith("rdmasim.")) {
                throw new BadInputException(file, "unknown key " + key + Spelling.hint(key, List.of(PREFIX, REPLICAS)));
            }
        }
        ClientProperties checked = new ClientProperties(file, text, client, List.of(PREFIX, REPLICAS));
        return new BusSettings(checked.accepted(), prefix, replicas, checked.warnings());
    }

    private static short replicas(String file, String value) {
        if (!value.matches("[1-9]\\d{0,3}")) {
            throw new BadInputException(file, REPLICAS + " must be a whole number from 1 to 9999");
        }
        return Short.parseShort(value);
    }

    /** Omits the client properties, because they may hold passwords. */
    @Override
    public String toString() {
        return "topics under " + prefix;
    }
}
