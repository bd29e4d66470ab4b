package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.RunTopics;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The OpenAPI documents are true: every route is called, and its answer is validated. A test class lends its cluster. */
abstract class OpenApiChecks {
    private static final String SCENARIO = """
            duration: 1min
            fabric: {topology: 'star:3', timing: coarse}
            apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, heartbeat: 1s}]
            faults: [{at: 100ms, do: restart, hosts: h1, for: 100ms}]
            expect: {connections.wanted: 1}
            """;
    private static final String[] YAML = {"Content-Type", "application/yaml"};

    private final RunningCluster cluster;

    OpenApiChecks(RunningCluster cluster) {
        this.cluster = cluster;
    }

    @Test
    void everyRouteAnswersAsItsDocumentSays() throws Exception {
        ApiContract api = new ApiContract(cluster.url("scenario-runner"));
        api.expect(200, "GET /api/scenarios");
        api.expect(200, "GET /api/scenarios/incidents%2Fsdp-hang.yaml");
        api.expect(404, "GET /api/scenarios/none.yaml");
        api.expect(400, "POST /api/runs", "duration: never", YAML);
        api.expect(404, "POST /api/runs?scenario=none.yaml");
        String id = Http.json(api.expect(201, "POST /api/runs?seed=2&set=duration=2min&pace=0.5", SCENARIO, YAML))
                .required("run_id")
                .asText();
        String run = "/api/runs/" + id.substring(0, id.length() - 1);
        Product.await(
                "the server has restarted",
                () -> cluster.run(id).required("simulated_s").asDouble() > 0.5);

        steer(api, run);
        for (String role : List.of("node-service", "switch-service", "sm-service")) {
            inspect(role, run);
        }
        api.expect(409, "DELETE " + run);
        api.expect(409, "GET " + run + "/report");
        api.expect(204, "POST " + run + "/stop");
        api.expect(400, "POST " + run + "/pause");
        read(api, run);
        assertThat(Http.json(api.expect(200, "GET " + run)).required("run_id").asText())
                .isEqualTo(id);
        api.expect(204, "DELETE " + run + "?force=false");
        api.expect(404, "GET " + run);

        assertThat(api.untried()).as("routes that this test does not call").isEmpty();
    }

    @Test
    void refusalsAreDocumentedWithTheBearerScheme() throws Exception {
        ManualCluster guarded = new ManualCluster();
        int port = guarded.freePort();
        guarded.start(
                "server",
                List.of("RDMASIM_TOKEN=sesame"),
                "rdmasim",
                "serve",
                "--port",
                port,
                "--kafka",
                cluster.kafka());
        try (Bus bus = new Bus(cluster.kafka())) {
            String server = "http://127.0.0.1:" + port;
            Product.await("the server is ready", () -> Http.isReady(server));
            String[] token = {"Authorization", "Bearer sesame"};
            ApiContract api = new ApiContract(server, token);
            String scheme =
                    api.document().requiredAt("/security/0").fieldNames().next();
            assertThat(api.document()
                            .at("/components/securitySchemes/" + scheme + "/scheme")
                            .asText())
                    .isEqualTo("bearer");

            api.expect(200, "GET /api/runs", "", token);
            api.expect(401, "GET /api/runs");
            api.expect(403, "GET /api/scenarios", "", "Origin", "http://elsewhere.test");
            RunTopics neverStarted = bus.topicsOf("never-started");
            neverStarted.create(bus, 1);
            api.expect(503, "GET /api/runs/never-started", "", token);
            neverStarted.delete(bus);
        } finally {
            guarded.down();
        }
    }

    private void steer(ApiContract api, String run) throws Exception {
        api.expect(
                200,
                "POST " + run + "/faults",
                "{\"do\": \"crash\", \"hosts\": \"h1\", \"for\": \"1ms\"}",
                "Content-Type",
                "application/json");
        api.expect(400, "POST " + run + "/faults", "{do: crash, hosts: h99}", YAML);
        api.expect(204, "POST " + run + "/pause");
        Product.await(
                "it is paused",
                () -> Http.json(api.expect(200, "GET " + run))
                        .required("paused")
                        .asBoolean());
        assertThat(Http.json(api.expect(200, "POST " + run + "/faults", "{do: port-down, hosts: h2, for: 1ms}", YAML))
                        .required("at_s")
                        .isNull())
                .isTrue();
        api.expect(204, "POST " + run + "/pace?value=0.2");
        api.expect(400, "POST " + run + "/pace?value=fast");
        api.expect(204, "POST " + run + "/resume");
    }

    private void inspect(String role, String run) throws Exception {
        ApiContract api = new ApiContract(cluster.url(role));
        assertThat(Http.json(api.expect(200, "GET /api/shards"))).isNotEmpty();
        String node =
                Http.json(api.expect(200, "GET " + run + "/nodes")).required(0).asText();
        api.expect(200, "GET " + run + "/nodes/" + node);
        api.expect(404, "GET " + run + "/nodes/h99");
        api.expect(404, "GET /api/runs/none/nodes");
        api.expect(200, "GET " + run + "/subnet");
        api.expect(200, "GET " + run + "/subnet/paths?from=h1&to=h2");
        api.expect(400, "GET " + run + "/subnet/paths?from=h1&to=h99");
        assertThat(api.untried())
                .as("routes of the %s that this test does not call", role)
                .isEmpty();
    }

    private static void read(ApiContract api, String run) throws Exception {
        api.expect(200, "GET /api/runs");
        api.expect(200, "GET /api/overview");
        api.expect(200, "GET /api/fault-forms");
        assertThat(Http.json(api.expect(200, "GET " + run + "/explain?node=h2")).required("causes"))
                .isNotEmpty();
        assertThat(Http.json(api.expect(200, "GET " + run + "/connections?node=h2")))
                .isNotEmpty();
        api.expect(400, "GET " + run + "/events?node=h99");
        api.expect(400, "GET " + run + "/events/stream?connection=h2/0");
        for (String view : List.of(
                "events?from=0&until=1min",
                "events/stream?node=h2&type=connection.*",
                "scenario",
                "fabric",
                "picture",
                "frame?at=100ms",
                "injections",
                "causes",
                "peers?node=h2",
                "ladder?connection=h2/0",
                "replay?node=h2&until=300ms",
                "report",
                "export")) {
            api.expect(200, "GET " + run + "/" + view);
        }
    }
}
