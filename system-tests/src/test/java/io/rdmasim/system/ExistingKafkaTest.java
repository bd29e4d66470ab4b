package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.formats.Json;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.BusSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.CreateAclsOptions;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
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

/**
 * Somebody else's broker, with SASL over TLS, that creates topics on demand and grants only what docs/cluster.md asks for.
 * The services are started by hand and ask for a token.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("slow")
class ExistingKafkaTest {
    private static final String SMALL = "scenarios/small-storm.yaml";
    private static final ManualCluster CLUSTER = new ManualCluster();

    @TempDir
    static Path dir;

    private static String kafka;
    private static String nodeService;
    private static Path config;

    @BeforeAll
    static void up() throws Exception {
        int[] ports = {CLUSTER.freePort(), CLUSTER.freePort(), CLUSTER.freePort()};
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
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"admin\" password=\"secret\"";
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
                listener.name.sasl_ssl.plain.sasl.jaas.config=%s user_admin="secret" user_lab="secret" user_guest="secret";
                authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
                super.users=User:admin;User:ANONYMOUS
                ssl.keystore.location=%s
                ssl.keystore.password=changeit
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                """.formatted(dir.resolve("log"), kafka, ports[1], login, keys)));
        config = Files.writeString(
                dir.resolve("client.properties"), trust + """
                security.protocol=SASL_SSL
                sasl.mechanism=PLAIN
                sasl.jaas.config=%s;
                rdmasim.topic.prefix=lab.sim
                rdmasim.replication.factor=1
                acks=0
                group.protocol=consumer
                transactional.id=lab
                """.formatted(login.replace("admin", "lab")));
        grant(
                "lab",
                ResourceType.TOPIC,
                AclOperation.CREATE,
                AclOperation.WRITE,
                AclOperation.READ,
                AclOperation.DELETE);
        grant("lab", ResourceType.GROUP, AclOperation.READ);
        grant("guest", ResourceType.TOPIC, AclOperation.READ);
        start("switch-service", List.of("QUARKUS_HTTP_PORT=0"));
        start("sm-service", List.of("QUARKUS_HTTP_PORT=0"));
        start("node-service", List.of("QUARKUS_HTTP_PORT=" + ports[2], "JAVA_OPTS=-Xmx80m"));
        try (Bus bus = new Bus(kafka, BusSettings.read(config.toString()))) {
            Product.await("the node-service is ready", () -> Http.isReady(nodeService));
            CLUSTER.awaitServices(bus);
        }
    }

    @AfterAll
    static void down() throws Exception {
        CLUSTER.down();
    }

    @Test
    @Order(1)
    void aRunGivesTheSameResultUnderThePrefix() throws Exception {
        Product.assertSameResult(
                Product.run(SMALL, dir.resolve("remote"), "--kafka", kafka, "--kafka-config", config),
                Product.run(SMALL, dir.resolve("local")));
        try (Bus bus = new Bus(kafka, BusSettings.read(config.toString()))) {
            assertThat(bus.admin().listTopics().names().get())
                    .hasSize(7)
                    .allMatch(topic -> topic.startsWith("lab.sim."));
        }
    }

    @Test
    @Order(2)
    void anAccountThatMayOnlyReadFindsARunAndIsWarnedOfIgnoredKeys() throws Exception {
        Path guest = configOf("guest");
        String id =
                Json.read(dir.resolve("remote/summary.json")).required("run_id").asText();
        Product.Result listing =
                rdmasim("runs", "--kafka", kafka, "--kafka-config", guest).expect(0);
        assertThat(listing.out()).containsPattern(id + " +finished");
        assertThat(List.of(
                        listing.err(),
                        Files.readString(CLUSTER.get("node-service").err())))
                .allSatisfy(warnings -> assertThat(warnings)
                        .contains("acks is ignored", "group.protocol is ignored", "transactional.id is ignored"));
        assertThat(rdmasim("events", "--kafka", kafka, "--kafka-config", guest, "other")
                        .expect(2)
                        .err())
                .contains("holds no run 'other'");
    }

    @Test
    @Order(2)
    void aRunThatIsDeletedWhileItGoesOnEndsAndLeavesNoTopic() throws Exception {
        Product.Running run = Product.start(
                "run",
                SMALL,
                "--kafka",
                kafka,
                "--kafka-config",
                config,
                "--pace",
                0.1,
                "--out",
                dir.resolve("deleted"));
        String id = RunningCluster.idOf(run);
        rdmasim("runs", "--kafka", kafka, "--kafka-config", config, "--delete", id, "--force")
                .expect(0);
        assertThat(run.await().expect(3).err()).contains("the run was deleted");
        Product.await(
                "the node-service has let go",
                () -> Http.json(Http.get(nodeService + "/api/shards", "Authorization", "Bearer sesame"))
                        .isEmpty());
        try (Bus bus = new Bus(kafka, BusSettings.read(config.toString()))) {
            assertThat(bus.admin().listTopics().names().get()).noneMatch(topic -> topic.contains(id));
        }
    }

    @Test
    @Order(2)
    void aServiceRefusesAnUnquotedPasswordWithoutShowingIt() throws Exception {
        Path unquoted = Files.writeString(
                dir.resolve("unquoted.properties"), Files.readString(config).replace("\"secret\"", "my S3cretDecoy77"));
        Product.Result result = Product.command(
                "env",
                "RDMASIM_KAFKA=" + kafka,
                "RDMASIM_KAFKA_CONFIG=" + unquoted,
                "QUARKUS_HTTP_PORT=0",
                Product.executable().resolveSibling("rdmasim-service"),
                "sm-service");
        assertThat(result.expect(2).err() + result.out())
                .contains("sasl.jaas.config")
                .doesNotContain("S3cret");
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
        Process manager = CLUSTER.get("sm-service").process();
        manager.destroy();
        manager.waitFor();
        assertThat(rdmasim("run", SMALL, "--kafka", kafka, "--kafka-config", config, "--out", dir.resolve("missing"))
                        .expect(3)
                        .err())
                .contains("no sm-service is attached");
    }

    private static void start(String role, List<String> settings, Object... arguments) throws IOException {
        List<String> environment = new ArrayList<>(settings);
        environment.addAll(List.of("RDMASIM_KAFKA=" + kafka, "RDMASIM_KAFKA_CONFIG=" + config, "RDMASIM_TOKEN=sesame"));
        CLUSTER.start(
                role,
                environment,
                "rdmasim-service",
                Stream.concat(Stream.of(role), Stream.of(arguments)).toArray());
    }

    private static Path configOf(String user) throws IOException {
        return Files.writeString(
                dir.resolve(user + ".properties"), Files.readString(config).replace("\"lab\"", "\"" + user + "\""));
    }

    private static void grant(String user, ResourceType type, AclOperation... operations) throws Exception {
        ResourcePattern names = new ResourcePattern(type, "lab.sim.", PatternType.PREFIXED);
        List<AclBinding> rules = Stream.of(operations)
                .map(operation -> new AclBinding(
                        names, new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW)))
                .toList();
        try (Bus bus = new Bus(kafka, BusSettings.read(configOf("admin").toString()))) {
            bus.admin()
                    .createAcls(rules, new CreateAclsOptions().timeoutMs(120_000))
                    .all()
                    .get();
        }
    }
}
