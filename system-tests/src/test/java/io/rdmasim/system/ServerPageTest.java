package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The server's page, in a browser, on one cluster. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ServerPageTest {
    /** The server listens only from 2 s on, so each of the 20 connections is rejected twice. */
    private static final String LATE_SERVER = """
            duration: 1h
            fabric: {topology: "star:6", timing: coarse}
            apps:
              - {app: server, hosts: h1, start: 2s}
              - {app: client, hosts: "h[2-5]", to: h1, connections: 5, heartbeat: 5s}
            """;

    private static final String HEARTBEATS = """
            duration: 10min
            fabric: {topology: "star:6", timing: coarse}
            apps:
              - {app: server, hosts: h1}
              - {app: client, hosts: "h[2-5]", to: h1, heartbeat: 200ms, qp: {timeout: 14, retry_cnt: 2}}
            """;

    @TempDir
    static Path dir;

    private static RunningCluster cluster;
    private static String server;
    private static Browser page;

    @BeforeAll
    static void up() throws Exception {
        page = new Browser(dir);
        cluster = new RunningCluster(dir.resolve("cluster"), "--node-services", 1);
        server = cluster.url("scenario-runner");
    }

    @AfterAll
    static void down() throws Exception {
        if (page != null) {
            page.close();
            cluster.down();
        }
    }

    @Test
    void aRunThatIsPausedAndStoppedShowsItsMetrics() throws Exception {
        page.open(server);
        page.awaitValue("#yaml", "fat-tree");
        int before = runCount();
        page.type("#yaml", LATE_SERVER);
        page.type("#first-pace", "2");
        page.doubleClick("#start");
        page.awaitText("#tiles", "20\nconnections up");
        assertThat(runCount()).isEqualTo(before + 1);

        page.click("#pause");
        page.awaitText("#state", "paused");
        assertThat(page.text("#tiles")).contains("40\nfailed attempts", "40\nrejects");
        page.click("controls", "Resume");
        page.awaitText("#state", "running");
        page.click("#stop");

        page.awaitText("#first-cause", "First cause");
        assertThat(page.text("#state")).isEqualTo("stopped");
        assertThat(page.text("#outcome")).contains("Stopped at");
        assertThat(page.text("#tiles")).contains("40\nfailed attempts", "40\nrejects");
        page.assertTilesShow(cluster.run(page.text("#run-name")).at("/summary/metrics"));
        assertThat(page.text("#plots")).contains("Rejects per second", "8 invalid service ID");
        assertThat(Double.parseDouble(page.value("#zoom-until"))).isLessThan(600);
        assertThat(page.errors()).isEmpty();
        assertThat(page.resources()).isNotEmpty().allMatch(url -> url.startsWith(server));
        page.script("sessionStorage.clear()");
    }

    @Test
    void aFaultIsInjectedFromANodeAndFromACable() throws Exception {
        String id = openNew(HEARTBEATS, 2);
        page.awaitText("#tiles", "4\nconnections up");
        page.clickMap("h5");
        page.awaitText("#node .connections", "h5/client/0\th1\tup\t0");
        page.awaitText("#node", "queue pairs");
        assertThat(page.text("#node select")).contains("crash", "pause").doesNotContain("switch-down", "sm-restart");

        page.choose("#node select", "port-down");
        page.type("#node [name=for]", "5min");
        page.doubleClick("#node form button");
        page.awaitText("#node", "The fault begins at");
        page.awaitText("#node .connections", "\t1");
        assertThat(page.text("#node .connections")).doesNotContain("\tup");

        page.slide(0.2);
        page.awaitText("#legend", "Load from");
        page.click("steps", "h5");
        page.awaitText("#node .connections", "cut off at h5\t0");
        String moment = page.text("#moment-text");
        cluster.awaitProgress(id);

        page.clickMap("leaf0", "h3");
        page.choose("#node select", "loss");
        page.type("#node [name=rate]", "7");
        page.click("#node form button");
        page.awaitText("#node form .bad", "rate");
        page.type("#node [name=rate]", "0.5");
        page.click("#node form button");
        page.awaitText("#steps", "loss");
        assertThat(page.text("#moment-text")).isEqualTo(moment);
        page.resize(390);
        page.click("#stop");

        page.click("first-cause", "Ladder of h5/client/0");
        page.awaitText("#ladder", "lost:");
        assertThat(page.text("#ladder")).containsSubsequence("REQ", "REP", "RTU", "established", ": port-down");
        assertThat(page.isInSight("#ladder")).isTrue();
        assertThat(page.scrollsSideways()).isFalse();
        assertThat(Http.get(server + "/api/runs/" + id + "/scenario").body())
                .containsOnlyOnce("port-down")
                .containsPattern("links: .?(leaf0:4|h3:1)");
    }

    @Test
    void aPausedRunRefusesALateFaultAndAnswersAQueuedOne() throws Exception {
        String id = openNew(HEARTBEATS, 2);
        page.awaitText("#tiles", "4\nconnections up");
        assertThat(page.text("#injected")).contains("counts from now");
        page.click("#pause");
        page.awaitText("#state", "paused");

        page.type("#fault", "{do: crash, hosts: h2, at: 599.99s}");
        page.click("#inject");
        page.awaitText("#injected", "the run ends at 600s, before this fault");
        page.type("#fault", "{do: crash, hosts: h2, for: 1s}");
        page.doubleClick("#inject");
        page.awaitText("#injected", "queued");
        page.click("controls", "Resume");
        page.awaitText("#injected", "The fault begins at");
        assertThat(Http.json(server + "/api/runs/" + id + "/injections")).hasSize(1);

        page.click("#delete");
        page.confirm();
        page.awaitText("#shipped", "your own text");
        assertThat(Http.get(server + "/api/runs/" + id).statusCode()).isEqualTo(404);
    }

    @Test
    void theUsersTextIsKeptAndErrorsNameIt() throws Exception {
        page.open(server);
        page.awaitValue("#yaml", "fat-tree");
        int before = runCount();

        page.type("#yaml", "duraton: 1s");
        // One script clicks and looks, so that the server's answer cannot come in between.
        assertThat(page.script("""
                const start = byId("start");
                start.click();
                return `${start.disabled} ${start.textContent}`;
                """)).startsWith("true Starting");
        page.awaitText("#problem", "scenario:1");
        assertThat(page.text("#problem")).doesNotContain("small-storm");
        page.choose("#shipped", "backoff.yaml");
        page.awaitText("#kept", "Your own text is kept");
        assertThat(page.value("#yaml")).isEqualTo("duraton: 1s");
        page.type("#yaml", "");
        page.click("#start");
        page.awaitText("#problem", "The scenario is empty");
        page.choose("#shipped", "backoff.yaml");
        page.awaitValue("#yaml", "duration");
        page.type("#seed", "abc");
        page.click("#start");
        page.awaitText("#problem", "seed");
        assertThat(page.text("#problem")).doesNotContain("--set");
        assertThat(runCount()).isEqualTo(before);
    }

    @Test
    void theListGivesStatesAndVerdictsNewestFirstAndDeletes() throws Exception {
        String failed = openNew(ReportPageTest.HALF_OPEN, 0);
        page.awaitText("#first-cause", "fault 0 (crash)");
        assertThat(page.text("#outcome")).contains("connections.up is 0");
        assertThat(page.isInSight("#first-cause")).isTrue();
        String passed = Http.json(Http.post(server + "/api/runs?scenario=incidents/rstream-stale.yaml", ""))
                .required("run_id")
                .asText();
        page.open(server + "/?run=" + passed);
        page.click("first-cause", "Ladder of h1:h0");
        page.awaitText("#ladder", "REJ");
        assertThat(page.text("#outcome")).contains("Passed: 3 of 3 expectations held", "cm.rej.10 is 1");

        page.click("#all-runs");
        page.awaitText("#runs", "0 of 1 expectations held");
        assertThat(page.text("#runs"))
                .startsWith(passed)
                .containsSubsequence("passed", ":", "3 of 3 expectations held", failed, "failed", "10 of 10 s");
        page.resize(390);
        assertThat(page.scrollsSideways()).isFalse();
        page.click("runs", "delete");
        page.confirm();
        Product.await("it has left the list", () -> !page.text("#runs").contains(passed));

        page.open(server + "/?run=" + passed);
        page.awaitText("#problem", passed);
        page.click("#all-runs");
        page.awaitText("#runs", failed);

        page.open(server + "/?run=" + failed);
        page.awaitText("#state", "failed");
        page.click("#delete");
        page.confirm();
        page.awaitText("#shipped", "your own text");
        assertThat(Http.get(server + "/api/runs/" + failed).statusCode()).isEqualTo(404);
    }

    @Test
    void aRunThatAnAppEndedGivesTheReasonAtTheTop() throws Exception {
        Path folder = dir.resolve("faulty");
        Path export = dir.resolve("faulty.rdmasim");
        Product.rdmasim(
                        "run",
                        FaultyApp.scenario(dir, "throws"),
                        "--classpath",
                        OwnAppTest.TEST_CLASSES,
                        "--out",
                        folder)
                .expect(1);
        Product.rdmasim("export", folder, export, "--classpath", OwnAppTest.TEST_CLASSES)
                .expect(0);
        Product.rdmasim("import", export, "--kafka", cluster.kafka(), "--id", "faulty")
                .expect(0);

        page.open(server + "/?run=faulty");
        page.awaitText("#outcome", "The run failed at");
        assertThat(page.text("#state")).isEqualTo("failed");
        assertThat(page.text("#outcome .reason")).contains("'FaultyApp' failed on h2", "no credits left");
        assertThat(page.isInSight("#outcome .reason")).isTrue();
    }

    @Test
    void aRunOfTheFirstReleaseIsDrawnBehindAToken() throws Exception {
        Path stored = Product.CHECKOUT.resolve("system-tests/src/test/resources/release-0.1.0");
        Product.rdmasim("import", stored.resolve("infiniband.rdmasim"), "--kafka", cluster.kafka(), "--id", "old")
                .expect(0);
        JsonNode metrics = cluster.run("old").at("/summary/metrics");
        int port = freePort();
        Process guarded = Product.startCommand(
                        "env",
                        "RDMASIM_TOKEN=sesame",
                        Product.executable(),
                        "serve",
                        "--port",
                        port,
                        "--kafka",
                        cluster.kafka())
                .process();
        try {
            Product.await("it serves", () -> Http.isReady("http://127.0.0.1:" + port));
            page.open("http://127.0.0.1:" + port + "/?run=old");
            signIn("guess");
            page.awaitText("#sign-in", "Wrong token");
            signIn("\u201csesame\u201d");
            page.awaitText("#sign-in", "curly quote");
            page.open("http://127.0.0.1:" + port + "/?run=old");
            signIn("sesame");

            // This server has not read the run before, and its tiles must not wait for that.
            page.awaitText("#state", "passed");
            page.assertTilesShow(metrics);
            page.awaitText("#first-cause", "First cause");
            assertThat(page.text("#plots")).contains("Connections up");
            page.click("#sign-out");
            Product.await("it asks again", () -> page.isInSight("#sign-in"));

            String running = startRun(HEARTBEATS, 2);
            page.open("http://127.0.0.1:" + port + "/?run=" + running);
            signIn("sesame");
            page.awaitText("#state", "running");
            page.script("sessionStorage.setItem('token', 'revoked')");
            page.awaitText("#sign-in", "Wrong token");
            Product.await("it shows no state", () -> !page.isInSight("#state"));
            Http.send("DELETE", server + "/api/runs/" + running + "?force=true", "");
        } finally {
            guarded.destroy();
            guarded.waitFor();
        }

        page.open(Http.download(server + "/api/runs/old/report", dir.resolve("old.html"))
                .toUri()
                .toString());
        page.assertTilesShow(metrics);
        page.slide(0.5);
        page.awaitText("#legend", "Load from");
        assertThat(page.errors()).isEmpty();
    }

    /** It runs last, because the frozen service needs a while to join its group again. */
    @Test
    @Order(Integer.MAX_VALUE)
    void aFrozenServiceAndADeletionAreNamed() throws Exception {
        String id = openNew(HEARTBEATS, 2);
        page.awaitText("#tiles", "4\nconnections up");
        long service = cluster.process("node-service").pid();
        Product.command("kill", "-STOP", service).expect(0);
        try {
            page.awaitText("#outcome", "the node-service of shard");
            assertThat(page.text("#state")).isEqualTo("stalled");
        } finally {
            Product.command("kill", "-CONT", service).expect(0);
        }

        Http.send("DELETE", server + "/api/runs/" + id + "?force=true", "");
        page.awaitText("#outcome", "deleted");
        assertThat(page.isInSight("#controls")).isFalse();
    }

    /** Starts a run, opens its page, and returns its id. */
    private static String openNew(String scenario, int pace) throws Exception {
        String id = startRun(scenario, pace);
        page.open(server + "/?run=" + id);
        return id;
    }

    private static String startRun(String scenario, int pace) throws Exception {
        return Http.json(Http.post(server + "/api/runs?pace=" + pace, scenario))
                .required("run_id")
                .asText();
    }

    private static void signIn(String token) throws Exception {
        page.type("#token", token);
        page.click("#sign-in button");
    }

    private static int runCount() throws Exception {
        return Http.json(server + "/api/runs").size();
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
