package io.rdmasim.kafka;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.runtime.InfrastructureException;
import io.rdmasim.runtime.recorded.RecordedRun;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Access to a Kafka cluster. It creates clients that are tuned for the low latency that rounds need. */
public final class Bus implements AutoCloseable {
    static final Duration ADMIN_TIMEOUT = Duration.ofSeconds(15);

    /** How long a read or a write waits for a leader. Kafka replaces a killed one after 9 s by default. */
    static final Duration FAILOVER = Duration.ofSeconds(30);

    /**
     * The client settings that a user cannot override. A lost or reordered record would end a run, and {@link
     * ShardKeeper} needs the classic group protocol to choose its assignor and session timeout.
     */
    static final Map<String, String> REQUIRED = Map.of(
            ProducerConfig.ACKS_CONFIG, "all",
            ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, "true",
            ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");

    private final BusSettings chosen;
    private final String address;
    private final Admin admin;
    private final TopicCatalog catalog = new TopicCatalog(this);

    /** Creates a bus with the default settings, without waiting for a connection. */
    public Bus(String address) {
        this(address, BusSettings.DEFAULT);
    }

    public Bus(String address, BusSettings chosen) {
        this.chosen = chosen;
        checkAddress(address);
        this.address = address;
        Properties settings = common();
        settings.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) ADMIN_TIMEOUT.toMillis());
        settings.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) ADMIN_TIMEOUT.toMillis());
        try {
            admin = Admin.create(settings);
        } catch (KafkaException e) {
            throw new InfrastructureException("cannot use the Kafka broker at " + address, e);
        }
    }

    public static void checkAddress(String address) {
        if (address.contains("@")) {
            throw new BadInputException("--kafka", "expected HOST:PORT; a user and a password go in --kafka-config");
        }
        if (!address.matches("[^\\s,]+:\\d{1,5}(,[^\\s,]+:\\d{1,5})*")) {
            throw new BadInputException("--kafka " + address, "expected HOST:PORT");
        }
    }

    public String address() {
        return address;
    }

    public RunTopics topicsOf(String runId) {
        return new RunTopics(chosen.prefix(), runId);
    }

    /** Reads a run as it is recorded now. Throws if the broker has no run with this id. */
    public RecordedRun openRun(String runId) {
        return RunTopics.existing(this, runId).read(this);
    }

    /** The name of both a role's work topic and its consumer group. */
    String boardOf(Role role) {
        return chosen.prefix() + ".work." + role;
    }

    NewTopic newTopic(String name, int partitions) {
        return new NewTopic(name, Optional.of(partitions), chosen.replicas());
    }

    String prefix() {
        return chosen.prefix();
    }

    public Admin admin() {
        return admin;
    }

    public KafkaProducer<byte[], byte[]> producer() {
        return producer(Map.of(ProducerConfig.LINGER_MS_CONFIG, 0));
    }

    /** Creates a producer for many small records that nobody waits for. Large batches cost less and compress better. */
    KafkaProducer<byte[], byte[]> bulkProducer() {
        return producer(Map.of(
                ProducerConfig.LINGER_MS_CONFIG,
                100,
                ProducerConfig.BATCH_SIZE_CONFIG,
                256 << 10,
                ProducerConfig.BUFFER_MEMORY_CONFIG,
                4 << 20));
    }

    private KafkaProducer<byte[], byte[]> producer(Map<String, Integer> batching) {
        Properties settings = common();
        settings.putAll(batching);
        settings.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, FAILOVER.toMillis());
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Reads one partition from its very first record. If that is gone, the read fails; it does not skip. */
    public KafkaConsumer<byte[], byte[]> reader(TopicPartition partition) {
        Properties settings = new Properties();
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        settings.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 8 << 20);
        settings.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
        KafkaConsumer<byte[], byte[]> consumer = consumer(settings);
        consumer.assign(List.of(partition));
        consumer.seek(partition, 0);
        return consumer;
    }

    KafkaConsumer<byte[], byte[]> consumer(Properties extra) {
        Properties settings = common();
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        settings.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) FAILOVER.toMillis());
        settings.putAll(extra);
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** Closes a consumer without waiting for its outstanding fetch. */
    static void closeAtOnce(KafkaConsumer<byte[], byte[]> reader) {
        reader.close(CloseOptions.timeout(Duration.ZERO));
    }

    /** Waits for an admin call. On failure, the error message is "cannot" followed by {@code action}. */
    public <T> T await(KafkaFuture<T> call, String action) {
        try {
            return call.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof org.apache.kafka.common.errors.TimeoutException) {
                throw BrokerFailures.transientFailure("the Kafka broker at " + address + " did not answer within "
                        + ADMIN_TIMEOUT.toSeconds() + " s");
            }
            throw new InfrastructureException("cannot " + action + " on the Kafka broker at " + address, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InfrastructureException("interrupted while waiting to " + action);
        }
    }

    TopicCatalog catalog() {
        return catalog;
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private Properties common() {
        Properties settings = new Properties();
        settings.putAll(chosen.client());
        settings.putAll(REQUIRED);
        settings.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, address);
        settings.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
        settings.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, "");
        settings.put(CommonClientConfigs.RETRY_BACKOFF_MS_CONFIG, 20);
        return settings;
    }
}
