package io.rdmasim.runner.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Captures of simulated runs, for what no recording has: InfiniBand, the subnet administrator, and loss under load. */
class SimulatedCaptureTest {
    @TempDir
    Path dir;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
tools | | RC lid:
field/flap-outlasts-retries | retries-unanswered=1 slow-disconnect=1 | sent 8 times, 67.1 ms apart + timeout 14 + used up the REQ's retry count of 7
field/flap-outlasts-retries-fixed | ack-timeout=1 | timeout 18
field/mtu-mismatch | invalid-request=1 | MTUs may differ
field/power-loss-stale | stale-connection=1 | had not been disconnected
""")
    void aShippedScenarioIsExplainedFromItsCaptureAlone(String scenario, @Nullable String kinds, String phrases)
            throws IOException {
        Path capture = capture(Evidence.CHECKOUT.resolve("scenarios/" + scenario + ".yaml"));
        assertThat(Evidence.kinds(capture)).isEqualTo(kinds == null ? "" : kinds);
        assertThat(Evidence.explain(capture)).contains(phrases.split(" \\+ ", -1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void lossUnderLoadIsCountedAndNoTimeoutIsInvented(String linkLayer) throws Exception {
        Path capture = capture("""
version: 1
duration: 20s
fabric: {topology: "star:5", link_layer: %s}
apps:
  - {app: write-bw, hosts: h2, to: h1, start: 20ms, iters: 100}
  - {app: read-bw, hosts: h3, to: h4, start: 20ms, iters: 100}
faults:
  - {at: 15ms, do: loss, hosts: "h[1,4]", rate: 0.002}
""".formatted(linkLayer));
        long naks = Evidence.tool("tshark", "-r", capture, "-Y", "infiniband.aeth.syndrome == 0x60")
                .lines()
                .count();
        assertThat(Evidence.kinds(capture).split(" ", -1))
                .hasSize(2)
                .contains("sequence-error=" + naks)
                .anyMatch(kind -> kind.startsWith("lost-response="));
        Path snapped = dir.resolve("snapped.pcapng");
        Evidence.tool("editcap", "-s", 256, capture, snapped);
        assertThat(Evidence.explain(snapped)).isEqualTo(Evidence.explain(capture));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ipv4", "ipv6"})
    void aMarkedPacketIsNotTakenForARetransmission(String ip) throws IOException {
        Path capture = capture("""
      duration: 1s
      fabric: {topology: "star:4", link_layer: roce, rate: 10Gbps, ip: %s, buffer: 128KiB, ecn: true}
      apps: [{app: write-bw, hosts: "h[1-3]", to: h0, qp: {traffic_class: 106}}]
      """.formatted(ip));
        assertThat(Evidence.kinds(capture).replaceAll("=\\d+", "").split(" ", -1))
                .containsExactlyInAnyOrder("paused", "marked", "congestion");
        assertThat(Cli.rdmasim("events", capture).expect(0).out())
                .contains("dscp=26 ecn=CE", "dscp=48 ecn=ECT", "priorities=3 quanta=65535");
    }

    @Test
    void aStormAndALossyClassAreFound() throws IOException {
        Path capture = capture("""
      duration: 200ms
      fabric: {topology: "star:4", link_layer: roce, rate: 10Gbps, buffer: 16KiB, lossless_priorities: 3}
      apps: [{app: write-bw, hosts: "h[1-2]", to: h0, bytes: 1MB, qp: {timeout: 10}}]
      faults: [{do: pause-storm, hosts: h3}]
      """);
        assertThat(Evidence.kinds(capture)).contains("pause-storm=1", "lossy-class=1");
    }

    @Test
    void aQueryThatTheAdministratorRefusesOrNeverAnswersIsFound() throws IOException {
        String scenario = """
version: 1
duration: 12s
fabric: {topology: "star:3"}
apps:
  - {app: server, hosts: h1}
  - {app: client, hosts: h2, to: h1, start: 2s, reconnect: {attempts: 0}}
faults:
  - {at: 1s, do: port-down, hosts: %s}
""";
        assertThat(Evidence.explain(capture(scenario.formatted("h1"))))
                .contains("refused a query", "0x300 (no records)");
        assertThat(Evidence.explain(capture(scenario.formatted("h0"))))
                .contains("the PATH_QUERY to lid:", "no answer followed");
    }

    private Path capture(String scenario) throws IOException {
        return capture(Files.writeString(Files.createTempFile(dir, "scenario", ".yaml"), scenario));
    }

    private Path capture(Path scenario) throws IOException {
        Path folder = Files.createTempDirectory(dir, "run");
        Cli.rdmasim("run", scenario, "--out", folder.resolve("out"), "--pcap", folder.resolve("all.pcap"))
                .expect(0);
        return folder.resolve("all.pcap");
    }
}
