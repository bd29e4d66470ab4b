package io.rdmasim.runner.cli;

import static io.rdmasim.runner.cli.Cli.rdmasim;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The table and the page of {@code sweep}. */
class SweepOutputTest {
    /** The seed decides which packets are lost, and so how many echoes there are. */
    private static final String LOSSY = """
            duration: 2s
            fabric: {topology: 'star:3'}
            apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, heartbeat: 10ms, qp: {timeout: 13}}]
            faults: [{at: 100ms, do: loss, hosts: h2, rate: 0.05}]
            """;

    @TempDir
    Path dir;

    @Test
    void theWorstOfAThroughputIsItsLeastAndOfTroubleItsGreatest() throws IOException {
        JsonNode metrics =
                new ObjectMapper().readTree(sweep("", "--json").expect(0).out()).at("/variants/0/metrics");
        JsonNode echoes = metrics.required("apps.client.ops");
        JsonNode timeouts = metrics.required("rc.timeouts");
        assertThat(echoes.required("worst")).isEqualTo(echoes.required("min")).isNotEqualTo(echoes.required("max"));
        assertThat(timeouts.required("worst"))
                .isEqualTo(timeouts.required("max"))
                .isNotEqualTo(timeouts.required("min"));

        assertThat(lastLine(sweep("", "--metric", "apps.client.ops,rc.timeouts").expect(0)))
                .matches("4/4 +[\\d.]+ \\(%d\\) +[\\d.]+ \\(%d\\) +-"
                        .formatted(
                                echoes.required("min").asInt(),
                                timeouts.required("max").asInt()));

        int fewest = timeouts.required("min").asInt();
        assertThat(lastLine(sweep("expect: {rc.timeouts: '> " + fewest + "'}", "--metric", "rc.timeouts")
                        .expect(1)))
                .as("the extreme that breaks an expectation")
                .contains("(" + fewest + ")");
    }

    @Test
    void theTableFollowsTheFailuresAndShowsABrokenMetricThatIsAlwaysZero() throws IOException {
        List<String> lines = sweep("expect: {apps.Client.errors: 1}", "--vary", "apps.client.heartbeat=10ms,20ms")
                .expect(1)
                .out()
                .lines()
                .toList();

        assertThat(lines).filteredOn(line -> line.startsWith("FAILED")).hasSize(8);
        assertThat(lines.subList(lines.size() - 3, lines.size()))
                .satisfiesExactly(
                        header -> assertThat(header).matches("apps.client.heartbeat +passed +apps.client.errors .*"),
                        row -> assertThat(row).matches("10ms +0/4 +0 .*"),
                        row -> assertThat(row).matches("20ms +0/4 +0 .*"));
    }

    @Test
    void theReportReplacesOnlyAnEarlierPage() throws IOException {
        Path notes = Files.writeString(dir.resolve("notes.txt"), "mine");
        assertThat(sweep("", "--report", notes).expect(2).err()).contains("only a .html file is replaced");
        assertThat(notes).hasContent("mine");

        Path page = Files.writeString(dir.resolve("sweep.html"), "earlier");
        sweep("", "--report", page).expect(0);
        assertThat(Files.readString(page))
                .contains("\"seeds\":[\"1\",\"2\",\"3\",\"4\"]")
                .doesNotContain("<script src", "rel=\"stylesheet\"");
    }

    private Cli sweep(String moreYaml, Object... options) throws IOException {
        Path file = Files.writeString(dir.resolve("lossy.yaml"), LOSSY + moreYaml);
        return rdmasim(Stream.concat(Stream.of("sweep", file, "--seeds", "1-4"), Stream.of(options))
                .toArray());
    }

    private static String lastLine(Cli cli) {
        return cli.out().lines().reduce("", (earlier, later) -> later);
    }
}
