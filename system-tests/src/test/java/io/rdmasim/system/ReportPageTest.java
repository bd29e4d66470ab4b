package io.rdmasim.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run's report.html, in a browser. The server's page draws a run with the same scripts. */
@Tag("slow")
class ReportPageTest {
    /** The server crashes and comes back. Its clients send nothing, so they never learn of it. */
    static final String HALF_OPEN = """
            duration: 10s
            fabric: {topology: "star:6", timing: coarse}
            apps:
              - {app: server, hosts: h1}
              - {app: client, hosts: "h[2-5]", to: h1, connections: 2}
            faults: [{at: 2s, do: crash, hosts: h1, for: 1s}]
            expect: {connections.up: 8}
            """;

    @TempDir
    static Path dir;

    private static Browser page;

    @BeforeAll
    static void startBrowser() {
        page = new Browser(dir);
    }

    @AfterAll
    static void endBrowser() {
        if (page != null) {
            page.close();
        }
    }

    @AfterEach
    void theReportHasNoErrorsAndFetchesNothing() {
        assertThat(page.errors()).isEmpty();
        assertThat(page.resources()).isEmpty();
    }

    @Test
    void theLongestRecoveryCountsConnectionsThatNeverCameBack() throws Exception {
        openShipped("failed-storm");
        assertThat(page.text("#tiles")).contains("30 s\nlongest recovery\n30 unrecovered");

        openShipped("field/flap-outlasts-retries");
        assertThat(page.text("#tiles")).contains("9.462 s\nlongest recovery");
    }

    @Test
    void theChartsAddUpToTheMetrics() throws Exception {
        JsonNode metrics = openShipped("failed-storm");

        for (String metric :
                List.of("connections.failed", "connections.lost", "cm.rej", "packets.dropped", "apps.client.ops")) {
            String drawn = page.script("""
                    const buckets = new Buckets(report.picture.series, 0, 40, 70);
                    const widths = buckets.times.map((time, at) => (buckets.times[at + 1] ?? time) - time);
                    return Math.round(sum(buckets.perSecond(arguments[0]).map((rate, at) => rate * widths[at])));
                    """, metric);
            String whileRunning = page.script("return metricsSoFar(report.picture.series)[arguments[0]]", metric);
            assertThat(List.of(drawn, whileRunning))
                    .as(metric)
                    .containsOnly(metrics.required(metric).asText());
        }
    }

    @Test
    void halfOpenConnectionsAreNotUpAndHaveACause() throws Exception {
        open("half-open", HALF_OPEN);

        assertThat(page.text("#tiles")).contains("0\nconnections up\nof 8", "8 half-open");
        assertThat(page.text("#outcome")).contains("Failed", "connections.up is 0, expected == 8");
        assertThat(page.text("#first-cause")).contains("fault 0 (crash)", "h1 had lost power");
        assertThat(page.isInSight("#first-cause")).isTrue();
        page.clickMap("h3");
        page.awaitText("#node .connections", "h3/client/1\th1\thalf-open");
        page.slide(0.19);
        page.awaitText("#node .connections", "h3/client/1\th1\tup");
    }

    @Test
    void theSliderShowsTheLoadAndTheDropsOfAMoment() throws Exception {
        openShipped("field/wrong-pkey");
        assertThat(page.text("#outcome")).contains("Passed", "packets.dropped.bad_pkey is 3,", "expected > 0");
        page.clickMap("leaf0");

        page.slide(0.001);
        page.awaitText("#legend", "from 0.000 s");
        assertThat(page.text("#node")).containsPattern("sent, [1-9]\\d+ failures and drops");
        String busy = page.script("return byId('map').toDataURL()");
        page.clickMap("h2");
        assertThat(page.text("#node")).containsPattern("[MG]b/s sent");

        page.slide(0.75);
        page.awaitText("#node", "0 b/s sent, 0 failures and drops from 1.");
        page.clickMap("leaf0");
        assertThat(page.text("#node")).contains("0 failures and drops");
        assertThat(page.script("return byId('map').toDataURL()")).isNotEqualTo(busy);
    }

    @Test
    void aShortDipInALongRunShowsAndCanBeZoomedInto() throws Exception {
        open("hour", """
                duration: 1h
                fabric: {topology: "star:4", timing: coarse}
                apps:
                  - {app: server, hosts: h1}
                  - {app: client, hosts: "h[2-3]", to: h1, connections: 5}
                faults: [{at: 1800s, do: restart, hosts: h1, for: 0s}]
                """);
        String downFor = """
                const [times, up] = view.timeline.charts.get("Connections up").plot.data;
                return sum(up.map((count, at) => (count === 0 && times[at] > 100 ? times[at + 1] - times[at] : 0)));
                """;
        assertThat(Double.parseDouble(page.script(downFor))).isBetween(1.0, 20.0);

        page.drag("#plots .u-over", 0.48, 0.52);
        assertThat(Double.parseDouble(page.value("#zoom-from"))).isBetween(1700.0, 1760.0);
        page.click("steps", "zoom");
        assertThat(Double.parseDouble(page.script(downFor))).isBetween(1.0, 1.1);
        page.click("#zoom-whole");
        assertThat(page.value("#zoom-until")).isEqualTo("3600");
    }

    @Test
    void eachStallOfARollingUpgradeIsDrawnWhereItHappened() throws Exception {
        open(
                "upgrade",
                Files.readString(Product.CHECKOUT.resolve("scenarios/nvmeof-rolling-upgrade.yaml")),
                "--set",
                "duration=40s");

        String stalled = page.script("""
                const {data} = view.timeline.charts.get("nvmeof-host: latency and stalls").plot;
                return [...new Set(data[0].filter((_, at) => data[2][at] > 1).map(Math.floor))].join(" ");
                """);
        // The second target of a pair goes down at 16 s and at 28 s, and the first is back 4 s later.
        assertThat(stalled).matches("17 18 19( 20)? 29 30 31( 32)?");
        assertThat(page.text("#steps"))
                .containsPattern("0/2.*\trestart\t16.000 s\\s+h5\\s+4 s")
                .contains("worst");
        assertThat(page.text("#worst-hosts")).contains("longest wait", "h0");
    }

    @Test
    void causesAndFaultsLeadToTheMapAndToLadders() throws Exception {
        openShipped("failed-storm");

        page.click("first-cause", "Ladder of h119/client/1");
        page.awaitText("#ladder", "failed: ROUTE_ERROR");
        assertThat(page.isInSight("#ladder")).isTrue();
        page.click("ladder", "Close");
        page.click("findings", "h6");
        assertThat(page.text("#node h2")).isEqualTo("h6");
        assertThat(page.isInSight("#map")).isTrue();
        page.click("steps", "14.500 s");
        assertThat(page.isInSight("#map")).isTrue();
        assertThat(page.text("#node")).contains("DOWN");
    }

    @Test
    void aToolWithoutNumberedConnectionsHasALadderAndItsOutputIsShown() throws Exception {
        openShipped("incidents/rstream-stale");

        page.click("first-cause", "Ladder of h1:h0");
        page.awaitText("#ladder", "rejects, reason 10");
        assertThat(page.text("#output")).contains("64_lat", "rconnect: Connection refused");
        page.click("ladder", "Close");
        page.type("#output-filter", "refused");
        assertThat(page.text("#printed")).contains("rconnect").doesNotContain("64_lat");
    }

    @Test
    void aNodeIsFoundInAnyCaseAndAnUnknownOneIsNot() throws Exception {
        openShipped("failed-storm");

        page.type("#find", "H118");
        assertThat(page.text("#node h2")).isEqualTo("h118");
        page.type("#find", "h999");
        assertThat(page.text("#node")).startsWith("No node is named").doesNotContain("ACTIVE");
    }

    @Test
    void theManagersHostDoesNotSetTheScale() throws Exception {
        openShipped("failed-storm");

        assertThat(page.script("return view.map.topOf(false) === greatest(report.picture.load.filter("
                        + "(_, node) => /^h[1-9]/.test(report.fabric.names[node])).sort((a, b) => b - a).slice(1))"))
                .isEqualTo("true");
        assertThat(page.script("return report.picture.load[view.nodeNamed('h0')] > 5 * view.map.topOf(false)"))
                .isEqualTo("true");
    }

    @Test
    void aSpineWithAHostOfItsOwnStaysAboveTheLeaves() throws Exception {
        openShipped("failed-storm");

        String levels = page.script("""
                const names = ["spine", "leafA", "leafB", "manager", "a0", "a1", "a2", "b0", "b1", "b2"];
                const cables = [[0, 1], [0, 2], [0, 3], [1, 4], [1, 5], [1, 6], [2, 7], [2, 8], [2, 9]];
                const layout = new Layout({names, switches: [0, 1, 2], cables: cables.flatMap(([a, b]) => [a, b + 1, b, 1])});
                layout.fit(800);
                return [layout.y[0] < layout.y[1], layout.y[1] === layout.y[2], layout.y[3] === layout.y[4]].join();
                """);
        assertThat(levels).isEqualTo("true,true,true");
    }

    @Test
    void aMachineIsShownWithItsAdaptersAndARollingFaultNamesItsSwitches() throws Exception {
        open("rails", """
                duration: 5s
                fabric: {topology: "rails:machines=4,rails=2"}
                apps:
                  - {app: server, hosts: h1, adapter: mlx5_1}
                  - {app: client, hosts: h3, to: h1, adapter: mlx5_1}
                faults:
                  - {at: 1s, do: switch-down, switches: "spine[0-1]", for: 1s, rolling: {batch: 1, gap: 1s}}
                  - {at: 4s, do: port-down, hosts: h3/mlx5_0}
                """);

        assertThat(page.text("#size")).isEqualTo("4 machines, 8 adapters, 4 switches");
        page.type("#find", "h3");
        page.awaitText("#node", "h3/client/0\th1/mlx5_1\tup");
        assertThat(page.text("#node")).contains("mlx5_0\t1\tDOWN", "mlx5_1\t1\tACTIVE");
        assertThat(page.text("#steps")).containsSubsequence("0/1", "spine0", "0/2", "spine1");
    }

    @Test
    void onAPhoneNothingScrollsSideways() throws Exception {
        openShipped("failed-storm");
        page.resize(390);

        page.click("#metrics summary");
        page.click("first-cause", "Ladder");
        page.awaitText("#ladder", "ROUTE_ERROR");
        assertThat(page.scrollsSideways()).isFalse();
    }

    @Test
    void namesAndOutputStayText() throws Exception {
        String markup = "</script><img src=x onerror=alert(1)>";
        Files.writeString(
                dir.resolve("fabric.txt"),
                Product.rdmasim("topo", "star:3", "--format", "ibnetdiscover")
                        .out()
                        .replace("\"h2\"", "\"" + markup + "\""));
        open("names", """
                duration: 5s
                fabric: {topology: fabric.txt}
                apps: [{app: server, hosts: 'index:1'}, {app: client, hosts: 'index:2', to: 'index:1'}]
                faults: [{at: 1s, do: restart, hosts: 'index:1', for: 2s}]
                """);
        page.script(
                "showOutput(view, {first: [{time_s: 1, node: 1, app: 'a', text: arguments[0]}], omitted: 0, last: []})",
                markup);

        assertThat(page.text("#findings")).contains("fault 0 (restart)", "_script_img");
        assertThat(page.text("#output")).contains(markup);
        assertThat(page.count("img")).isZero();
    }

    private static JsonNode openShipped(String name) throws Exception {
        return open(name.replace('/', '-'), Files.readString(Product.CHECKOUT.resolve("scenarios/" + name + ".yaml")));
    }

    /** Opens the report of a scenario, which is run only once. Its tiles must show the metrics, which it returns. */
    private static JsonNode open(String name, String scenario, String... options) throws Exception {
        Path folder = dir.resolve(name);
        if (!Files.exists(folder)) {
            Path file = Files.writeString(dir.resolve(name + ".yaml"), scenario);
            Product.Result run =
                    Product.rdmasim(Stream.concat(Stream.of("run", file, "--out", folder), Stream.of(options))
                            .toArray());
            assertThat(run.status()).as(run.err()).isIn(0, 1);
        }
        page.open(folder.resolve("report.html").toUri().toString());
        JsonNode metrics = Json.read(folder.resolve("summary.json")).required("metrics");
        page.assertTilesShow(metrics);
        return metrics;
    }
}
