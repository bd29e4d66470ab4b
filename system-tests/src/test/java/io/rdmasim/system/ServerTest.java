package io.rdmasim.system;

import static io.rdmasim.system.Product.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmasim.formats.Json;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The REST API and the metrics, on one cluster. */
@Tag("slow")
class ServerTest {
    private static final String SMALL = "scenarios/small-storm.yaml";

    @TempDir
    static Path shared;

    private static RunningCluster cluster;
    private static String server;
    private static String runs;

    @TempDir
    Path dir;

    @BeforeAll
    static void up() throws Exception {
        cluster = new RunningCluster(shared.resolve("cluster"), "--node-services", 1);
        server = cluster.url("scenario-runner");
        runs = server + "/api/runs";
    }

    @AfterAll
    static void down() throws Exception {
        cluster.down();
    }

    @Nested
    class OpenApi extends OpenApiChecks {
        OpenApi() {
            super(cluster);
        }
    }

    @Test
    void aSteeredRunRepeatsFromItsSavedScenario() throws Exception {
        Product.Running run = Product.start(
                "run",
                SMALL,
                "--kafka",
                cluster.kafka(),
                "--out",
                dir.resolve("live"),
                "--pace",
                0.5,
                "--set",
                "expect={}");
        String id = RunningCluster.idOf(run);
        double first = Http.json(Http.post(
                        runs + "/" + id + "/faults",
                        "{\"do\": \"crash\", \"hosts\": \"h[4-9]\", \"pick\": 2, \"for\": \"1s\"}"))
                .required("at_s")
                .asDouble();
        assertThat(Http.post(runs + "/" + id + "/faults", "{do: crash, hosts: h99}")
                        .body())
                .contains("there is no host or group 'h99'");
        Http.post(runs + "/" + id + "/pause", "");
        Product.await("it is paused", () -> cluster.run(id).required("paused").asBoolean());
        JsonNode paused = cluster.run(id);
        assertThat(rdmasim("inject", "--kafka", cluster.kafka(), id, "{do: sm-restart, at: 100ms, for: 1s}")
                        .expect(0)
                        .out())
                .contains("queued");
        assertThat(cluster.run(id)).isEqualTo(paused);
        rdmasim("inject", "--kafka", cluster.kafka(), id, "--resume").expect(0);
        Product.await(
                "both faults are over",
                () -> cluster.run(id).required("simulated_s").asDouble()
                        > paused.required("simulated_s").asDouble() + 2);
        Http.post(runs + "/" + id + "/stop", "");
        run.await().expect(0);
        JsonNode summary = Json.read(dir.resolve("live/summary.json"));
        assertThat(summary.required("simulated_s").asDouble()).isBetween(first + 2, 29.0);
        Product.assertSameResult(summary, Product.run(dir.resolve("live/scenario.yaml"), dir.resolve("again")));
        assertThat(rdmasim("events", dir.resolve("again"), "--type", "fault.begin")
                        .out())
                .contains(String.format(Locale.ROOT, "%.9f", first), "do=sm-restart");
        assertThat(Http.get(runs + "/" + id + "/scenario").body())
                .isEqualTo(Files.readString(dir.resolve("live/scenario.yaml")));
        rdmasim("replay", "--kafka", cluster.kafka(), id).expect(0);
        assertThat(rdmasim("inject", "--kafka", cluster.kafka(), id, "--pause")
                        .expect(2)
                        .err())
                .contains("the run has finished");
    }

    @Test
    void aPostedRunCanBeFollowedReadExportedAndDeleted() throws Exception {
        HttpResponse<String> created = Http.post(
                runs + "?seed=5",
                Files.readString(Product.CHECKOUT.resolve(SMALL)),
                "Content-Type",
                "application/x-www-form-urlencoded");
        String run = server + created.headers().firstValue("Location").orElseThrow();
        String stream = Http.get(run + "/events/stream?type=connection.*").body();
        JsonNode local = Product.run(SMALL, dir.resolve("local"), "--seed", 5);
        String events = rdmasim("events", dir.resolve("local"), "--type", "connection.*", "--json")
                .out();
        assertThat(stream).endsWith("event: end\ndata: {}\n\n");
        assertThat(stream.lines().filter(line -> line.startsWith("data: {\"")).map(line -> line.substring(6)))
                .isEqualTo(events.lines().toList());
        assertThat(Http.get(run + "/events?type=connection.*").body()).isEqualTo(events);
        Product.assertSameResult(local, Http.json(run).required("summary"));
        assertThat(Http.json(run + "/explain"))
                .isEqualTo(new ObjectMapper()
                        .readTree(rdmasim("explain", dir.resolve("local"), "--json")
                                .out()));
        assertThat(Http.json(run + "/replay?node=h5").required("digest_checked").asBoolean())
                .isTrue();
        Product.await(
                "the picture is whole",
                () -> Http.json(run + "/picture").required("complete").asBoolean());
        JsonNode up = Http.json(run + "/picture").at("/series/columns/connections.up.last");
        assertThat(up.get(up.size() - 1)).isEqualTo(local.at("/metrics/connections.up"));
        rdmasim("replay", Http.download(run + "/export", dir.resolve("run.rdmasim")))
                .expect(0);
        String id = Http.json(run).required("run_id").asText();
        String shortened = run.substring(0, run.length() - 1);
        assertThat(Http.get(shortened + "/report").headers().firstValue("Content-Disposition"))
                .hasValue("attachment; filename=\"" + id + ".html\"");
        assertThat(Http.get(shortened + "/export").headers().firstValue("Content-Disposition"))
                .hasValue("attachment; filename=\"" + id + ".rdmasim\"");
        assertThat(Http.get(run + "/events?node=h99").statusCode()).isEqualTo(400);
        assertThat(Http.send("DELETE", run, "").statusCode()).isEqualTo(204);
        Product.await("it is gone", () -> Http.get(run).statusCode() == 404);
    }

    @Test
    void eachServiceShowsItsNodesAndTheDashboardsMetricsExist() throws Exception {
        String id = Http.json(Http.post(runs + "?scenario=small-storm.yaml&pace=0.3", ""))
                .required("run_id")
                .asText();
        String route = "/api/runs/" + id;
        Product.await(
                "connections are up",
                () -> cluster.run(id).required("simulated_s").asDouble() > 0.5);
        assertThat(Http.get(cluster.url("node-service") + route + "/nodes/h5").body())
                .contains("queue pairs", "RTS", "ib_cm ids", "ESTABLISHED");
        assertThat(Http.get(cluster.url("node-service") + route + "/nodes/leaf0")
                        .statusCode())
                .isEqualTo(404);
        assertThat(Http.json(cluster.url("switch-service") + route + "/nodes/leaf0")
                        .findValuesAsText("title"))
                .contains("ports", "counters", "unicast routes");
        assertThat(Http.json(cluster.url("sm-service") + route + "/subnet").at("/0/end_ports/rows"))
                .hasSize(36);
        assertThat(Http.json(cluster.url("sm-service") + route + "/subnet/paths?from=h1&to=h9")
                        .at("/0/rows"))
                .hasSize(1);
        for (String role : List.of("node-service", "switch-service")) {
            assertThat(Http.get(cluster.url(role) + route + "/subnet").body())
                    .as("the managers of %s", role)
                    .isEqualTo("[]");
        }
        assertThat(Http.send("DELETE", server + route, "").statusCode()).isEqualTo(409);
        Http.post(server + route + "/stop", "");
        assertThat(Http.get(cluster.url("node-service") + "/q/metrics").body())
                .containsPattern("rdmasim_cm_messages_total\\{type=\"req\",?} [1-9]")
                .containsPattern("rdmasim_rounds_total [1-9]")
                .doesNotContain(id, "rdmasim_sa_");
        assertThat(Http.get(cluster.url("switch-service") + "/q/metrics").body())
                .contains("rdmasim_sa_queue", "rdmasim_sa_queries_total", "rdmasim_packets_dropped_total")
                .doesNotContain("rdmasim_cm_messages", "rdmasim_completions", "rdmasim_connections");
        String scraped = Http.get(cluster.url("sm-service") + "/q/metrics").body()
                + Http.get(server + "/q/metrics").body();
        List<String> queried =
                Json.read(Product.CHECKOUT.resolve("deploy/monitoring/rdmasim.json")).findValuesAsText("expr").stream()
                        .flatMap(query -> Pattern.compile("\\b[a-z]+_\\w+")
                                .matcher(query)
                                .results()
                                .map(MatchResult::group))
                        .toList();
        assertThat(queried)
                .hasSizeGreaterThan(12)
                .allSatisfy(metric -> assertThat(scraped).containsPattern("(?m)^" + metric + "[{ ]"));
    }

    @Test
    void anotherSiteCannotDriveIt() throws Exception {
        assertThat(Http.post(runs + "?scenario=small-storm.yaml", "", "Origin", "http://elsewhere.test")
                        .statusCode())
                .isEqualTo(403);
        assertThat(Http.raw(server, "GET /api/runs HTTP/1.1\r\nHost: rebound.test"))
                .contains("403");
        assertThat(Http.raw(cluster.url("node-service"), "GET /q/metrics HTTP/1.1\r\nHost: rebound.test"))
                .contains("403");
        assertThat(Http.raw(server, "POST /api/runs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2000000"))
                .contains("413");
    }

    @Test
    void aPostedScenarioReadsNoOtherFileAndLoadsNoCode() throws Exception {
        Path outside = Files.writeString(
                dir.resolve("fabric.txt"),
                rdmasim("topo", "star:2", "--format", "ibnetdiscover").expect(0).out());
        for (String path : List.of(outside.toString(), "../".repeat(20) + outside)) {
            HttpResponse<String> answer = Http.post(runs, "{duration: 1s, fabric: {topology: '" + path + "'}}");
            assertThat(answer.statusCode()).isEqualTo(400);
            assertThat(answer.body()).contains("no such file in the scenario folder");
        }
        assertThat(Http.post(
                                runs,
                                "{duration: 1s, fabric: {topology: 'star:2'}, apps: [{app: java.lang.Thread, hosts: h1}]}")
                        .body())
                .contains("only built-in apps");
        Files.writeString(dir.resolve("own.yaml"), "duration: 1s");
        assertThat(Http.post(runs + "?scenario=" + dir.resolve("own.yaml"), "").statusCode())
                .isEqualTo(404);
    }

    @Test
    void anAddressThatOthersCanReachNeedsAToken() throws Exception {
        assertThat(rdmasim("serve", "--host", "0.0.0.0", "--port", 0, "--kafka", cluster.kafka())
                        .expect(2)
                        .err())
                .contains("others can reach 0.0.0.0", "RDMASIM_TOKEN");
    }
}
