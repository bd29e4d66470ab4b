package io.rdmasim.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmasim.formats.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Dockerfiles and the compose file work from the worst checkout: one with CRLF, umask 027 and an unusual owner. */
@Tag("slow")
class ImageTest {
    private static final String OWNER = "4321";
    private static final String TOKEN = "a 'token' with %s and \"quotes\"";
    private static final List<String> SERVICES =
            List.of("node-service", "switch-service", "sm-service", "scenario-runner");

    @TempDir
    static Path dir;

    private static Path checkout;
    private static ComposeProject project;
    private static final Map<String, Product.Running> replicas = new LinkedHashMap<>();

    @BeforeAll
    static void buildAndStartEverythingThenRunAStorm() throws Exception {
        Product.require(Sandbox.isPossible(), "needs root, to make namespaces");
        for (String program : List.of("buildah", "mmdebstrap", "prometheus", "dnsmasq", "curl")) {
            Product.require(Product.succeeds(program, "--version"), "needs " + program);
        }
        checkout = awkwardCopy(dir.resolve("checkout"));
        project = new ComposeProject(
                checkout,
                Map.of("RDMASIM_TOKEN", TOKEN, "RDMASIM_NODE_SERVICES", "2", "JAVA_OPTS", "-Xmx700m"),
                Files.createDirectory(dir.resolve("buildah")));
        project.build();

        project.upKafka();
        for (String service : SERVICES) {
            replicas.putAll(project.up(service));
        }
        project.up("prometheus");
        for (String name : replicas.keySet()) {
            Product.Result ready = project.curl(
                    name, 8080, "/q/health/ready", "--retry", "120", "--retry-delay", "1", "--retry-all-errors");
            assertThat(ready.status()).as(logOf(name)).isZero();
        }
        // A rate needs a sample from before the storm.
        awaitSeries("up == 1", replicas.size());
        project.run("cli", "run", "scenarios/small-storm.yaml", "--kafka", "kafka:19092", "--out", "runs/storm")
                .expect(0);
    }

    @AfterAll
    static void down() throws Exception {
        if (project != null) {
            project.down();
        }
    }

    @Test
    void theStormHasTheDigestOfARunInOneProcess() throws Exception {
        Product.assertSameResult(
                Json.read(checkout.resolve("runs/storm/summary.json")),
                Product.run("scenarios/small-storm.yaml", dir.resolve("in-one-process")));
    }

    @Test
    void everyServicePassesItsHealthCheckAndRunsAsTheOwnerWithJavaOpts() throws Exception {
        assertThat(replicas).hasSize(5);
        for (String name : replicas.keySet()) {
            project.checkHealth(name).expect(0);
            ProcessHandle java = replicas.get(name)
                    .process()
                    .descendants()
                    .filter(process -> process.info().command().orElse("").endsWith("/java"))
                    .findFirst()
                    .orElseThrow();
            assertThat(java.info().commandLine().orElseThrow()).contains(" -Xmx700m ");
            assertThat(Files.readString(Path.of("/proc/" + java.pid() + "/status")))
                    .contains("Uid:\t" + OWNER + "\t" + OWNER, "CapEff:\t0000000000000000");
        }
    }

    @Test
    void aCheckoutThatRootOwnsGivesAServiceNoCapabilities() throws Exception {
        assertThat(project.beside("node-service-1", List.of("as-owner-of", "/", "cat", "/proc/self/status"))
                        .expect(0)
                        .out())
                .contains("Uid:\t0\t", "CapEff:\t0000000000000000");
    }

    @Test
    void theServicesReadTheMountsAndAskForTheToken() throws Exception {
        String route = "/api/scenarios/small-storm.yaml";
        assertThat(project.curl("scenario-runner-1", 8080, route).err()).contains("401");
        assertThat(project.curl("scenario-runner-1", 8080, route, "--oauth2-bearer", TOKEN)
                        .expect(0)
                        .out())
                .contains("fat-tree:4");
        project.run("cli", "run", "scenarios/own-app.yaml", "--kafka", "kafka:19092")
                .expect(0);
    }

    @Test
    void anyUserCanRunTheCommandLineFromTheImagesClassArchive() throws Exception {
        String script = """
                test -z "$(find /opt/rdmasim ! -perm -o+r)" &&
                JAVA_OPTS=-Xlog:class+load as-owner-of /work/apps rdmasim run small-storm --out runs/own | grep Main
                """;
        assertThat(project.beside("cli-1", List.of("sh", "-c", script))
                        .expect(0)
                        .out())
                .contains("io.rdmasim.runner.Main source: shared objects file (top)");
        assertThat(checkout.resolve("runs/own/summary.json")).exists();
        assertThat(project.run("cli", "--version").expect(0).out()).doesNotContain("\r");
    }

    @Test
    void theImageRunsRealProgramsUnderTheProjectsSeccompProfile() throws Exception {
        Path profile = checkout.resolve("deploy/programs-seccomp.json");
        assertThat(project.runUnder(profile, "cli", "rdmasim", "exec", "--on", "h1", "--", "uname", "-n")
                        .expect(0)
                        .out())
                .isEqualTo("h1\n");
    }

    @Test
    void initNamesTheSchemaInTheCheckout() throws Exception {
        project.run("cli", "init", "--out", "runs/new.yaml").expect(0);
        Path file = checkout.resolve("runs/new.yaml");
        String schema = Files.readAllLines(file).get(0).replaceFirst(".*\\$schema=", "");
        assertThat(file.resolveSibling(schema).normalize()).isEqualTo(checkout.resolve("docs/scenario.schema.json"));
    }

    @Test
    void everyQueryOfTheDashboardThatGrafanaReadsGivesData() throws Exception {
        String dashboard = "cat /etc/grafana/provisioning/*/rdmasim.yml >&2 &&"
                + " cat \"$GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH\"";
        List<String> queries = new ObjectMapper()
                .readTree(project.beside("grafana-1", List.of("sh", "-c", dashboard))
                        .expect(0)
                        .out())
                .findValuesAsText("expr");
        assertThat(queries).hasSizeGreaterThan(12);
        for (String query : queries) {
            awaitSeries(query.replace("$__rate_interval", "10m"), 1);
        }
        awaitSeries("rdmasim_rounds_total{service='node-service'} > 0", 2);
    }

    private static void awaitSeries(String query, int least) throws Exception {
        Product.await("Prometheus has " + least + " series for " + query, () -> {
            Product.Result answer = project.curl(
                    "prometheus-1",
                    9090,
                    "/api/v1/query",
                    "--data-urlencode",
                    "query=" + query,
                    "--retry",
                    "30",
                    "--retry-delay",
                    "1",
                    "--retry-connrefused");
            JsonNode series =
                    new ObjectMapper().readTree(answer.expect(0).out()).at("/data/result");
            return series.size() >= least;
        });
    }

    private static String logOf(String replica) throws IOException {
        Product.Running running = replicas.get(replica);
        return replica + ":\n" + Files.readString(running.out()) + Files.readString(running.err());
    }

    /** The checkout's present files, committed or not, with the example app among the user's own. */
    private static Path awkwardCopy(Path copy) throws Exception {
        String names = Product.command("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
                .expect(0)
                .out();
        for (String name : names.split("\0", -1)) {
            Path file = Product.CHECKOUT.resolve(name);
            if (Files.isRegularFile(file)) {
                Files.createDirectories(copy.resolve(name).getParent());
                Files.copy(file, copy.resolve(name), StandardCopyOption.COPY_ATTRIBUTES);
                String bytes = Files.readString(file, ISO_8859_1);
                if (!bytes.contains("\0")) {
                    Files.writeString(copy.resolve(name), bytes.replaceAll("\r?\n", "\r\n"), ISO_8859_1);
                }
            }
        }
        String script = """
                cp examples/custom-app/target/custom-app.jar "$1/apps" &&
                cp examples/custom-app/scenario.yaml "$1/scenarios/own-app.yaml" &&
                chmod -R g-w,o= "$1" && chown -R "$2:$2" "$1"
                """;
        Product.command("sh", "-c", script, "sh", copy, OWNER).expect(0);
        return copy;
    }
}
