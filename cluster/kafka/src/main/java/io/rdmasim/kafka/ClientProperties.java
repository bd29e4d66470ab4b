package io.rdmasim.kafka;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.utils.Utils;

/**
 * Checks a user's Kafka client properties. Connection properties are passed on. Properties that control how records are
 * written and read are ignored, because the rounds depend on those settings.
 *
 * <p>No message quotes a value, or repeats a message from Kafka, which may quote one. A misplaced quote, backslash or
 * line break can put part of a password into any value, and even into a key.
 */
final class ClientProperties {
    private static final ConfigDef CONNECTION = AdminClientConfig.configDef();
    private static final Pattern KEY = Pattern.compile("[a-z][a-z0-9]*(\\.[a-z0-9_-]+)+");
    private static final String SASL_JAAS_FORM = "MODULE required username=\"NAME\" password=\"PASSWORD\";";

    /** The keys of Kafka's admin client that are not about connecting, or that {@link Bus} sets. */
    private static final Set<String> RESERVED = Set.of(
            AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG,
            AdminClientConfig.BOOTSTRAP_CONTROLLERS_CONFIG,
            AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
            AdminClientConfig.ENABLE_METRICS_PUSH_CONFIG,
            AdminClientConfig.METRIC_REPORTER_CLASSES_CONFIG,
            AdminClientConfig.RETRIES_CONFIG,
            AdminClientConfig.RETRY_BACKOFF_MS_CONFIG);

    private final String file;
    private final List<String> lines;
    private final Set<String> known;
    private final Map<String, String> accepted = new TreeMap<>();
    private final List<String> warnings = new ArrayList<>();

    /**
     * Checks the properties. {@code text} is the file's content, used for line numbers. {@code ownKeys} are additional
     * keys to suggest for a misspelt one.
     */
    ClientProperties(String file, String text, Map<String, String> given, List<String> ownKeys) {
        this.file = file;
        lines = text.lines().map(String::strip).toList();
        known = new TreeSet<>(ownKeys);
        known.addAll(AdminClientConfig.configNames());
        known.addAll(ProducerConfig.configNames());
        known.addAll(ConsumerConfig.configNames());
        withVariablesResolved(given).forEach(this::check);
    }

    Map<String, String> accepted() {
        return accepted;
    }

    List<String> warnings() {
        return warnings;
    }

    /** Resolves references to secrets, such as {@code ${env:NAME}}, so that the actual values are checked. */
    private Map<String, String> withVariablesResolved(Map<String, String> given) {
        try {
            Map<String, String> resolved = new TreeMap<>();
            new AbstractConfig(new ConfigDef(), given, false).originalsStrings().forEach(resolved::put);
            resolved.keySet().removeIf(key -> key.startsWith(AbstractConfig.CONFIG_PROVIDERS_CONFIG));
            return resolved;
        } catch (KafkaException e) {
            throw refusal(AbstractConfig.CONFIG_PROVIDERS_CONFIG, "names a provider that cannot be loaded or read");
        }
    }

    private void check(String key, String value) {
        if (!known.contains(key)) {
            checkUnknown(key, value);
        } else if (key.equals(ConsumerConfig.CLIENT_RACK_CONFIG)) {
            accepted.put(key, value);
        } else if (CONNECTION.names().contains(key) && !RESERVED.contains(key)) {
            checkValue(key, value);
            accepted.put(key, value);
        } else if (!value.strip().equalsIgnoreCase(Bus.REQUIRED.get(key))) {
            warn(key, key + " is ignored: " + whyIgnored(key));
        }
    }

    private static String whyIgnored(String key) {
        if (key.startsWith("bootstrap.")) {
            return "--kafka or RDMASIM_KAFKA names the brokers";
        }
        String required = Bus.REQUIRED.get(key);
        return required == null
                ? "rdmasim chooses how its records are written and read"
                : "rdmasim needs " + key + "=" + required + ", and uses that";
    }

    /** A key that Kafka does not know is passed on, since a login plug-in may have keys of its own. */
    private void checkUnknown(String key, String value) {
        Optional<String> meant = Spelling.nearest(key, known);
        boolean looksLikeKey = KEY.matcher(key).matches() && !value.isBlank();
        if (looksLikeKey) {
            accepted.put(key, value);
        }
        if (meant.isPresent()) {
            warn(key, "unknown key " + key + "; did you mean '" + meant.get() + "'?");
        } else if (looksLikeKey) {
            warn(key, "unknown key " + key + "; only a plug-in of Kafka's client could use it");
        } else {
            warn(key, "a line without a known key is ignored; to continue a value, end the line before it with \\");
        }
    }

    private void checkValue(String key, String value) {
        ConfigDef.ConfigKey definition = requireNonNull(CONNECTION.configKeys().get(key));
        try {
            Object parsed = ConfigDef.parseType(key, value, definition.type);
            if (definition.validator != null) {
                definition.validator.ensureValid(key, parsed);
            }
        } catch (KafkaException e) {
            throw refusal(
                    key,
                    "has a value that Kafka refuses; expected type %s%s"
                            .formatted(
                                    definition.type.name().toLowerCase(Locale.ROOT),
                                    definition.validator == null ? "" : ", in " + definition.validator));
        }
        if (key.equals(SaslConfigs.SASL_JAAS_CONFIG)) {
            checkLogin(value);
        }
    }

    private void checkLogin(String value) {
        String key = SaslConfigs.SASL_JAAS_CONFIG;
        try {
            JaasContext login = JaasContext.loadClientContext(Map.of(key, new Password(value.strip())));
            Class.forName(
                    login.configurationEntries().get(0).getLoginModuleName(),
                    false,
                    Utils.getContextOrKafkaClassLoader());
        } catch (ClassNotFoundException e) {
            throw refusal(key, "names a login module that is not on the class path");
        } catch (KafkaException | IllegalArgumentException e) {
            throw refusal(key, "is not a login that Kafka accepts; expected, with the quotes: " + SASL_JAAS_FORM);
        }
    }

    private void warn(String key, String warning) {
        warnings.add(placeOf(key) + ": " + warning);
    }

    private BadInputException refusal(String key, String problem) {
        return new BadInputException(placeOf(key), key + " " + problem);
    }

    /** Returns the file and line of a key. If the key is given twice, this is the last line, whose value applies. */
    private String placeOf(String key) {
        Pattern entry = Pattern.compile(Pattern.quote(key) + "([\\s=:].*)?");
        return IntStream.range(0, lines.size())
                .filter(index -> entry.matcher(lines.get(index)).matches())
                .mapToObj(index -> file + ":" + (index + 1))
                .reduce(file, (earlier, later) -> later);
    }
}
