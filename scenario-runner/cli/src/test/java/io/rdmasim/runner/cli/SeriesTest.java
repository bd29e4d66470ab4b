package io.rdmasim.runner.cli;

import static io.rdmasim.runner.cli.Cli.rdmasim;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmasim.formats.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code series.csv} and the summary say about a run over time. */
class SeriesTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("rdmasim.checkout"));

    /** Something of every kind that the series count, with an app whose name a spreadsheet would take for a formula. */
    private static final String TROUBLE = """
            duration: 6s
            fabric: {topology: 'leaf-spine:leaves=2,spines=1,hosts=4', timing: coarse}
            apps:
              - {app: server, hosts: 'h[1-2]', start: 200ms}
              - {app: client, name: -A1, hosts: 'h[3-5]', to: 'h[1-2]', heartbeat: 70ms, qp: {timeout: 12}, reconnect: {delay: 150ms}}
              - {app: write-bw, hosts: h6, to: h7, start: 950ms, size: 4096, iters: 5000, qp: {timeout: 12}}
            faults:
              - {at: 1s, do: port-down, hosts: h7}
              - {at: 2s, do: restart, hosts: 'h[1-2]', for: 700ms, rolling: {gap: 1s}}
            """;

    @TempDir
    Path dir;

    /** A file's columns by their names. */
    private record Series(Map<String, double[]> columns) {
        static Series in(Path folder) throws IOException {
            return of(Files.readString(folder.resolve("series.csv")));
        }

        static Series of(String csv) {
            List<String[]> rows = csv.lines().map(line -> line.split(",", -1)).toList();
            Map<String, double[]> columns = new LinkedHashMap<>();
            for (String name : rows.get(0)) {
                int column = columns.size();
                columns.put(
                        name,
                        rows.stream()
                                .skip(1)
                                .mapToDouble(row -> Double.parseDouble(row[column]))
                                .toArray());
            }
            return new Series(columns);
        }

        double[] get(String name) {
            assertThat(columns).containsKey(name);
            return requireNonNull(columns.get(name));
        }

        /** Summarizes the rows that begin from {@code from} on and before {@code until}. */
        DoubleSummaryStatistics between(String name, double from, double until) {
            double[] times = get("time_s");
            double[] values = get(name);
            DoubleSummaryStatistics found = IntStream.range(0, times.length)
                    .filter(row -> times[row] >= from && times[row] < until)
                    .mapToDouble(row -> values[row])
                    .summaryStatistics();
            assertThat(found.getCount())
                    .as("rows from %s s to %s s", from, until)
                    .isPositive();
            return found;
        }

        double last(String name) {
            return get(name)[get(name).length - 1];
        }

        void assertAgreesWith(JsonNode metrics) {
            columns.forEach((name, values) -> {
                if (name.matches(
                        "connections\\.(established|lost|failed)|cm\\..*|packets\\..*|apps\\.[^.]+\\.(ops|bytes|errors|failed)")) {
                    assertThat(DoubleStream.of(values).sum())
                            .as(name)
                            .isEqualTo(metrics.required(name).asDouble());
                }
            });
            assertThat(last("connections.up.last"))
                    .isEqualTo(metrics.required("connections.up").asDouble());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void theFileAgreesWithTheMetricsAndIsTheSameOnThreadsAndFromAnExport(String layer) throws IOException {
        Path run = run(TROUBLE, "one", "--set", "fabric.link_layer=" + layer);
        Path threads = run(TROUBLE, "three", "--set", "fabric.link_layer=" + layer, "--threads", 3);
        rdmasim("export", run, dir.resolve("run.rdmasim")).expect(0);

        Series series = Series.in(run);
        JsonNode metrics = summary(run).required("metrics");
        series.assertAgreesWith(metrics);
        assertThat(List.of(
                        "connections.lost",
                        "connections.failed",
                        "cm.rej.8",
                        "packets.dropped.link_down",
                        "apps.-A1.ops",
                        "apps.write-bw.errors"))
                .allSatisfy(name ->
                        assertThat(series.between(name, 0, 6).getSum()).as(name).isPositive());
        assertThat(series.between("recovery.max_s", 0, 6).getMax()).isBetween(0.7, 0.9);
        assertThat(summary(run).at("/steps/0/longest_recovery_s"))
                .as("the transfer that never recovers")
                .isEqualTo(metrics.required("recovery.max_s"));
        assertThat(series.between("apps.-A1.latency.max_s", 0, 6).getMax())
                .isCloseTo(metrics.required("apps.-A1.latency.max_s").asDouble(), withinPercentage(0.2));
        assertThat(series.between("apps.-A1.bytes_per_s", 0, 6).getSum() * series.get("time_s")[1])
                .isCloseTo(metrics.required("apps.-A1.bytes").asDouble(), withinPercentage(1e-6));
        assertThat(series.columns().keySet()).allMatch(name -> Character.isLetter(name.charAt(0)));

        String csv = Files.readString(run.resolve("series.csv"));
        assertThat(threads.resolve("series.csv")).hasSameBinaryContentAs(run.resolve("series.csv"));
        assertThat(rdmasim("series", run).expect(0).out()).isEqualTo(csv);
        assertThat(rdmasim("series", dir.resolve("run.rdmasim")).expect(0).out())
                .isEqualTo(csv);
        assertThat(List.of("steps", "worst_hosts"))
                .allSatisfy(key -> assertThat(summary(threads).required(key))
                        .isNotEmpty()
                        .isEqualTo(summary(run).required(key)));
    }

    @Test
    void theRollingUpgradeShowsEachStallWhereItHappened() throws IOException {
        Path run = dir.resolve("run");
        Cli printed = rdmasim(
                        "run",
                        CHECKOUT.resolve("scenarios/nvmeof-rolling-upgrade.yaml"),
                        "--out",
                        run,
                        "--set",
                        "duration=47s",
                        "--set",
                        "groups.targets=h[4-9]",
                        "--set",
                        "expect.connections.up=40")
                .expect(0);

        // Every second target goes down at 16 s, 28 s and 40 s, four seconds before the hosts reconnect to its partner.
        Series series = Series.in(run);
        String waiting = "apps.nvmeof-host.waiting.max_s";
        for (int begin = 16; begin <= 40; begin += 12) {
            assertThat(series.between(waiting, begin - 7.5, begin).getMax()).isLessThan(0.05);
            assertThat(series.between(waiting, begin + 1, begin + 4).getMin()).isGreaterThan(0.5);
            assertThat(series.between(waiting, begin + 4, begin + 4.5).getMax()).isBetween(3.5, 4.2);
            assertThat(series.between("apps.nvmeof-host.ops", begin + 1, begin + 3)
                            .getSum())
                    .isLessThan(0.7
                            * series.between("apps.nvmeof-host.ops", begin - 3, begin - 1)
                                    .getSum());
        }
        JsonNode summary = summary(run);
        assertThat(summary.required("steps")).hasSize(6).allSatisfy(step -> {
            int number = step.required("step").asInt();
            assertThat(step.required("at_s").asDouble()).isEqualTo(4 + 6 * number);
            assertThat(step.required("end_s").asDouble()).isEqualTo(8 + 6 * number);
            assertThat(step.at("/targets/0").asText()).isEqualTo("h" + (3 + number));
            assertThat(step.required("lost").asInt()).isEqualTo(8);
            assertThat(step.required("longest_wait_s").asDouble() > 3.5).isEqualTo(number % 2 == 0);
        });
        assertThat(summary.required("steps").findValues("longest_wait_s").stream()
                        .mapToDouble(JsonNode::asDouble)
                        .max())
                .hasValueCloseTo(summary.at("/metrics/nvme.io_stall.max_s").asDouble(), within(0.001));
        assertThat(printed.out())
                .containsPattern(
                        "worst step +restart 6 of 6, at 40s on h9: 8 connections lost, 8 unrecovered, longest wait")
                .containsPattern("worst host +h[0-3]: 12 connections lost");
    }

    @Test
    void aStallOf100MillisecondsShowsInAnHour() throws IOException {
        Series series = Series.in(run("""
                duration: 1h
                fabric: {topology: 'star:3'}
                apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, heartbeat: 40ms, reconnect: {delay: 1ms}}]
                faults:
                  - {at: 1234.52s, do: pause, hosts: h1, for: 100ms}
                  - {at: 3000.01s, do: restart, hosts: h1, for: 1ms}
                """, "hour"));

        assertThat(series.between("apps.client.ops", 1, 1234.5).getMin()).isPositive();
        assertThat(series.between("apps.client.ops", 1234.5, 1234.6).getMin()).isZero();
        assertThat(series.between("apps.client.waiting.max_s", 1234.6, 1234.65).getMax())
                .isBetween(0.06, 0.101);
        assertThat(series.between("connections.up", 1, 3000).getMin()).isOne();
        assertThat(series.between("connections.up", 3000, 3000.05).getMax()).isZero();
        assertThat(series.between("connections.up", 3000.2, 3600).getMin()).isOne();
    }

    @Test
    void theSizeOfTheFileFollowsWhatHappenedAndNotTheDuration() throws IOException {
        Path run = run("""
                duration: 400h
                fabric: {topology: 'star:3', link_layer: roce}
                apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, reconnect: {delay: 1ms}}]
                faults: [{at: 300h, do: restart, hosts: h1, for: 1ms}]
                """, "weeks");

        Series series = Series.in(run);
        series.assertAgreesWith(summary(run).required("metrics"));
        assertThat(series.get("time_s")).containsExactly(0, 50, 100, 1_079_950, 1_080_000, 1_080_050, 1_439_950);
        assertThat(series.get("connections.up")).containsExactly(0, 1, 1, 1, 0, 1, 1);
    }

    @Test
    void aShortTransferKeepsItsShapeInALongRun() throws IOException {
        Series series = Series.in(run("""
                duration: 1h
                fabric: {topology: 'star:3'}
                apps: [{app: write-bw, hosts: h1, to: h2, size: 4096, iters: 5000}]
                """, "burst"));

        assertThat(DoubleStream.of(series.get("apps.write-bw.ops"))
                        .filter(count -> count > 0)
                        .count())
                .isGreaterThan(50);
    }

    @Test
    void connectionsThatDieUnnoticedGoDownWithTheStepThatKilledThem() throws IOException {
        Path run = run("""
                duration: 10s
                fabric: {topology: 'star:6'}
                apps: [{app: server, hosts: 'h[1-2]'}, {app: client, hosts: 'h[3-5]', to: 'h[1-2]'}]
                faults: [{at: 2s, do: crash, hosts: 'h[1-2]', for: 1s, rolling: {gap: 2s}}]
                """, "crash");

        Series series = Series.in(run);
        series.assertAgreesWith(summary(run).required("metrics"));
        assertThat(series.between("connections.up", 1, 2).getMin()).isEqualTo(6);
        assertThat(series.between("connections.up", 2, 5))
                .extracting("min", "max")
                .containsExactly(3.0, 3.0);
        assertThat(series.between("connections.up", 5, 10).getMax()).isZero();
        assertThat(summary(run).required("steps").findValuesAsText("unrecovered"))
                .containsExactly("3", "3");
        assertThat(summary(run).required("worst_hosts").findValuesAsText("host"))
                .containsExactlyInAnyOrder("h3", "h4", "h5");
    }

    @Test
    void aStallThatNeverEndsShowsFromItsBeginningOnItsHost() throws IOException {
        Path run = run("""
                duration: 4s
                fabric: {topology: 'star:5'}
                apps: [{app: server, hosts: h1}, {app: client, hosts: 'h[2-4]', to: h1, heartbeat: 10ms, qp: {timeout: 0}}]
                faults: [{at: 1s, do: port-down, hosts: h3}]
                """, "hang");

        Series series = Series.in(run);
        series.assertAgreesWith(summary(run).required("metrics"));
        assertThat(series.between("apps.client.waiting.max_s", 0.5, 1).getMax()).isLessThan(0.001);
        assertThat(series.between("apps.client.waiting.max_s", 2, 2.001).getMax())
                .isCloseTo(1, within(0.02));
        assertThat(series.last("apps.client.waiting.max_s")).isCloseTo(3, within(0.02));
        assertThat(series.between("connections.up", 1.02, 4).getMax()).isEqualTo(2);
        assertThat(summary(run).required("worst_hosts").findValuesAsText("host"))
                .containsExactly("h3");
    }

    @Test
    void aTransferWaitsUntilItsRetriesRunOut() throws IOException {
        Series series = Series.in(run("""
                duration: 3s
                fabric: {topology: 'star:3', timing: coarse}
                apps: [{app: write-bw, hosts: h1, to: h2, size: 4096, iters: 1000000, qp: {timeout: 15}}]
                faults: [{at: 100ms, do: port-down, hosts: h2}]
                """, "broken"));

        assertThat(series.between("apps.write-bw.waiting.max_s", 0.5, 0.501).getMax())
                .isCloseTo(0.4, within(0.01));
        assertThat(series.between("apps.write-bw.errors", 1, 3).getSum()).isOne();
        assertThat(series.last("apps.write-bw.waiting.max_s")).isZero();
    }

    @Test
    void aRealProgramsSendRequestsAreItsOperations() throws IOException {
        assumeTrue(System.getenv("CI") != null || Files.exists(Path.of("/usr/bin/rping")), "needs rping");
        Path run = dir.resolve("run");
        rdmasim("run", CHECKOUT.resolve("scenarios/real-rping.yaml"), "--allow-programs", "--out", run)
                .expect(0);

        // For each of three pings the client sends two descriptors of 16 bytes. The server READs, WRITEs and sends two.
        Series series = Series.in(run);
        series.assertAgreesWith(summary(run).required("metrics"));
        assertThat(series.between("apps.client.verbs.ops", 0.6, 1).getSum()).isEqualTo(6);
        assertThat(series.between("apps.client.verbs.bytes", 0, 1).getSum()).isEqualTo(6 * 16);
        assertThat(series.between("apps.server.verbs.ops", 0, 1).getSum()).isEqualTo(12);
        assertThat(series.between("apps.client.verbs.latency.max_s", 0, 1).getMax())
                .isBetween(1e-7, 1e-3);
        assertThat(series.between("apps.client.failed", 0.1, 0.6).getSum()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "infiniband.rdmasim", "roce", "roce.rdmasim"})
    void aRunOfTheFirstReleaseHasTheSeriesThatItsEventsGive(String name) throws IOException {
        Path stored = CHECKOUT.resolve("system-tests/src/test/resources/release-0.1.0");
        Series series =
                Series.of(rdmasim("series", stored.resolve(name)).expect(0).out());

        series.assertAgreesWith(
                summary(stored.resolve(name.replace(".rdmasim", ""))).required("metrics"));
        assertThat(DoubleStream.of(series.get("connections.lost")).sum()).isPositive();
        assertThat(series.columns().keySet())
                .contains("apps.client.errors")
                .noneMatch(column -> column.endsWith(".ops"));
    }

    private Path run(String yaml, String name, Object... options) throws IOException {
        Path file = Files.writeString(dir.resolve(name + ".yaml"), yaml);
        rdmasim(Stream.concat(Stream.of("run", file, "--out", dir.resolve(name)), Stream.of(options))
                        .toArray())
                .expect(0);
        return dir.resolve(name);
    }

    private static JsonNode summary(Path run) throws IOException {
        return Json.read(run.resolve("summary.json"));
    }
}
