package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.bus.Bus;
import io.rdmasim.bus.BusSettings;
import io.rdmasim.bus.Role;
import io.rdmasim.bus.WorkBoard;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Somebody else's broker, with SASL over TLS, and services that are started by hand and ask for a token. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("slow")
class ExistingKafkaTest {
    private static final String SMALL = "scenarios/small-storm.yaml";
    private static final Map<String, Product.Running> PROCESSES = new LinkedHashMap<>();

    @TempDir
    static Path dir;

    private static String kafka;
    private static String nodeService;
    private static Path config;

    @BeforeAll
    static void up() throws Exception {
        int[] ports = freePorts(3);
        kafka = "127.0.0.1:" + ports[0];
        nodeService = "http://127.0.0.1:" + ports[2];
        Path keys = dir.resolve("keys.p12");
        Product.command(
                        Path.of(System.getProperty("java.home"), "bin", "keytool"),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=broker",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        keys,
                        "-storepass",
                        "changeit")
                .expect(0);
        String login =
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"lab\" password=\"secret\"";
        String trust = "ssl.truststore.location=%s\nssl.truststore.password=changeit\n".formatted(keys);
        start(
                "kafka",
                List.of(),
                Files.writeString(
                        dir.resolve("broker.properties"),
                        trust + """
                process.roles=broker,controller
                node.id=1
                log.dirs=%s
                listeners=SASL_SSL://%s,CONTROLLER://127.0.0.1:%s
                controller.quorum.voters=1@127.0.0.1:%<s
                controller.listener.names=CONTROLLER
                listener.security.protocol.map=SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
                inter.broker.listener.name=SASL_SSL
                sasl.enabled.mechanisms=PLAIN
                sasl.mechanism.inter.broker.protocol=PLAIN
                listener.name.sasl_ssl.plain.sasl.jaas.config=%s user_lab="secret";
                ssl.keystore.location=%s
                ssl.keystore.password=changeit
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                """.formatted(dir.resolve("log"), kafka, ports[1], login, keys)));
        config = Files.writeString(dir.resolve("client.properties"), trust + """
                security.protocol=SASL_SSL
                sasl.mechanism=PLAIN
                sasl.jaas.config=%s;
                rdmasim.topic.prefix=lab.sim
                rdmasim.replication.factor=1
                """.formatted(login));
        start("switch-service", List.of("QUARKUS_HTTP_PORT=0"));
        start("sm-service", List.of("QUARKUS_HTTP_PORT=0"));
        start("node-service", List.of("QUARKUS_HTTP_PORT=" + ports[2], "JAVA_OPTS=-Xmx80m"));
        try (Bus bus = new Bus(kafka, BusSettings.read(config.toString()))) {
            Product.await("the node-service is ready", () -> Http.isReady(nodeService));
            for (Role role : Role.values()) {
                Product.await(
                        role + " has joined",
                        () -> !Objects.requireNonNullElse(WorkBoard.services(bus, role), List.of())
                                .isEmpty());
            }
        }
    }

    @AfterAll
    static void down() throws Exception {
        for (Product.Running process : PROCESSES.values()) {
            process.process().destroyForcibly();
            process.await();
        }
    }

    @Test
    @Order(1)
    void aRunGivesTheSameResultUnderThePrefix() throws Exception {
        Product.assertSameResult(
                Product.run(SMALL, dir.resolve("remote"), "--kafka", kafka, "--kafka-config", config),
                Product.run(SMALL, dir.resolve("local")));
        try (Bus bus = new Bus(kafka, BusSettings.read(config.toString()))) {
            assertThat(bus.admin().listTopics().names().get())
                    .hasSize(6)
                    .allMatch(topic -> topic.startsWith("lab.sim."));
        }
    }

    @ParameterizedTest
    @Order(2)
    @CsvSource({
        "secret, wrong, 3, Authentication failed",
        "factor=1, factor=3, 3, replication factor",
        "topic.prefix, topic.prefx, 2, did you mean"
    })
    void aWrongSettingIsNamed(String right, String wrong, int status, String message) throws Exception {
        Path changed = Files.writeString(
                dir.resolve("wrong.properties"), Files.readString(config).replace(right, wrong));
        assertThat(rdmasim("run", SMALL, "--kafka", kafka, "--kafka-config", changed, "--out", dir.resolve(wrong))
                        .expect(status)
                        .err())
                .contains(message);
    }

    @Test
    @Order(3)
    void onlyHealthIsGivenWithoutTheToken() throws Exception {
        for (String route : List.of("/api/shards", "/q/metrics", "/q/openapi", "/q/health/../metrics")) {
            assertThat(Http.get(nodeService + route).statusCode()).as(route).isEqualTo(401);
        }
        assertThat(Http.get(nodeService + "/api/shards", "Authorization", "Bearer sesame")
                        .statusCode())
                .isEqualTo(200);
    }

    @Test
    @Order(4)
    void aShardThatRunsOutOfMemoryIsNamed() throws Exception {
        assertThat(rdmasim(
                                "run",
                                SMALL,
                                "--set",
                                "apps.client.connections=5000",
                                "--kafka",
                                kafka,
                                "--kafka-config",
                                config,
                                "--out",
                                dir.resolve("large"))
                        .expect(3)
                        .err())
                .contains("node-service", "out of memory");
    }

    @Test
    @Order(5)
    void aMissingRoleIsNamed() throws Exception {
        Product.Running manager = PROCESSES.remove("sm-service");
        manager.process().destroy();
        manager.await();
        assertThat(rdmasim("run", SMALL, "--kafka", kafka, "--kafka-config", config, "--out", dir.resolve("missing"))
                        .expect(3)
                        .err())
                .contains("no sm-service is attached");
    }

    private static void start(String role, List<String> environment, Object... arguments) throws IOException {
        List<Object> command = new ArrayList<>(
                List.of("env", "RDMASIM_KAFKA=" + kafka, "RDMASIM_KAFKA_CONFIG=" + config, "RDMASIM_TOKEN=sesame"));
        command.addAll(environment);
        command.addAll(List.of(Product.executable().resolveSibling("rdmasim-service"), role));
        command.addAll(List.of(arguments));
        PROCESSES.put(role, Product.startCommand(command.toArray()));
    }

    private static int[] freePorts(int count) throws IOException {
        List<ServerSocket> held = new ArrayList<>();
        while (held.size() < count) {
            held.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        }
        int[] ports = held.stream().mapToInt(ServerSocket::getLocalPort).toArray();
        for (ServerSocket socket : held) {
            socket.close();
        }
        return ports;
    }
}
