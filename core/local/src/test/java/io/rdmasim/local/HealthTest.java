package io.rdmasim.local;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is dead or stuck at the end of a run must show in its metrics, whether or not the app has noticed. */
class HealthTest {
    private static RunResult echoes(String machines, String client, String fault) {
        return Rig.result("""
                duration: 20s
                fabric: {topology: "star:3", link_layer: roce}
                machines: [{%s}]
                apps:
                  - {app: server, hosts: h1}
                  - {app: client, hosts: h2, to: h1, start: 100ms, %s}
                faults: [{%s}]
                """.formatted(machines, client, fault));
    }

    private static void assertDownFor(RunResult result, double seconds) {
        assertThat(result.metrics())
                .containsEntry("connections.up", 0L)
                .containsEntry("connections.never_lost", 0L)
                .containsEntry("connections.unrecovered", 1L);
        assertThat(result.measure("recovery.max_s")).isCloseTo(seconds, within(0.01));
    }

    @Test
    void aHealthyConnectionWithAnEchoInFlightIsNeverLost() {
        RunResult result = echoes("device: hca", "heartbeat: 1ms", "do: latency, hosts: h1, add: 10ms");

        assertThat(result.metrics())
                .containsEntry("connections.up", 1L)
                .containsEntry("connections.never_lost", 1L)
                .containsEntry("connections.unrecovered", 0L)
                .containsEntry("apps.client.unfinished", 0L)
                .containsEntry("recovery.max_s", 0.0);
    }

    @Test
    void aSenderThatRetriesForEverAfterItsPeersCrashIsUnrecovered() {
        RunResult result = echoes("device: rxe", "heartbeat: 1s", "at: 5s, do: crash, hosts: h1, for: 5s");

        assertDownFor(result, 20 - 4.1);
        assertThat(result.count("apps.client.unfinished")).isEqualTo(1);
        assertThat(result.measure("apps.client.latency.max_s")).isCloseTo(20 - 5.1, within(0.01));
    }

    @Test
    void anIdleConnectionToACrashedPeerIsUnrecovered() {
        RunResult result = echoes("device: hca", "heartbeat: 0", "at: 5s, do: crash, hosts: h1, for: 5s");

        assertDownFor(result, 20 - 0.1);
        assertThat(result.count("connections.half_open")).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"do: port-down, hosts: h1", "do: drop, hosts: h1, packets: rc.send"})
    void aConnectionThatBothSidesHoldAndThatCarriesNothingIsStalled(String fault) {
        RunResult result = echoes("device: rxe", "heartbeat: 1s", "at: 5s, " + fault);

        assertDownFor(result, 20 - 5.1);
        assertThat(result.metrics())
                .containsEntry("connections.stalled", 1L)
                .containsEntry("connections.half_open", 0L);
    }

    @Test
    void aFailureThatAPausedAppHasNotReadIsUnrecovered() {
        RunResult result = echoes(
                "device: hca",
                "heartbeat: 1s",
                "at: 5s, do: pause, hosts: h2}, {at: 6s, do: restart, hosts: h1, for: 1s");

        assertDownFor(result, 20 - 4.1);
    }

    @Test
    void aConnectionThatNeverCameUpIsUnrecovered() {
        assertDownFor(echoes("device: hca", "heartbeat: 1s", "do: port-down, hosts: h1"), 20 - 0.1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rc", "sdp", "rsocket"})
    void anEchoThatAPausedServerOwesIsUnfinished(String transport) {
        RunResult result = Rig.result("""
                duration: 10s
                fabric: {topology: "star:3"}
                apps:
                  - {app: server, hosts: h1, transport: %1$s}
                  - {app: client, hosts: h2, to: h1, start: 100ms, heartbeat: 1s, transport: %1$s}
                faults: [{at: 5s, do: pause, hosts: h1}]
                """.formatted(transport));

        assertThat(result.count("apps.client.unfinished")).isEqualTo(1);
        assertThat(result.measure("apps.client.latency.max_s")).isCloseTo(10 - 5.1, within(0.01));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "write-bw, bytes: 200MB",
                "read-bw, bytes: 200MB",
                "rc-pingpong, iters: 2000",
                "ud-pingpong, iters: 2000",
                "rping, count: 200, verbose: false",
                "netpipe, size: 1000, iters: 400",
                "rstream, size: 100, transfers: 1, iters: 400"
            })
    void aToolThatHangsIsUnfinishedAndOneThatEndsIsNot(String tool) {
        String yaml = """
                duration: 2s
                fabric: {topology: "star:3"}
                apps: [{name: tool, hosts: h2, to: h1, app: %s}]
                faults: [{at: 5ms, do: port-down, hosts: h1, times: %d}]
                machines: [{device: rxe}]
                """;

        RunResult hung = Rig.result(yaml.formatted(tool, 1));
        assertThat(hung.count("apps.tool.unfinished")).isPositive();
        assertThat(hung.measure("apps.tool.latency.max_s")).isBetween(1.99, 2.0);
        assertThat(hung.measure("apps.tool.bytes_per_s")).isLessThanOrEqualTo(hung.count("apps.tool.bytes") / 1.99);
        assertThat(Rig.result(yaml.formatted(tool, 0)).metrics())
                .containsEntry("apps.tool.unfinished", 0L)
                .containsEntry("apps.tool.errors", 0L);
    }

    @Test
    void netperfCountsOnlyTheBytesThatArrived() {
        RunResult result = Rig.result("""
                duration: 3s
                fabric: {topology: "star:3", rate: 0.1Gbps}
                apps: [{app: netperf, hosts: h1, to: h2, start: 100ms}]
                faults: [{at: 1200ms, do: port-down, hosts: h2}]
                """);

        assertThat(result.count("apps.netperf.bytes")).isPositive().isLessThan(result.count("bytes.delivered"));
        assertThat(result.count("apps.netperf.unfinished")).isEqualTo(1);
        assertThat(result.measure("apps.netperf.latency.max_s")).isBetween(1.8, 1.84);
    }

    @Test
    void anIoThatWaitsForItsTargetIsUnfinished() {
        RunResult result = Rig.result("""
                duration: 9s
                fabric: {topology: "star:3"}
                apps: [{app: nvmeof-target, hosts: h1}, {app: nvmeof-host, hosts: h2, to: h1, iodepth: 4, start: 100ms}]
                faults: [{at: 1s, do: crash, hosts: h1}]
                """);

        assertThat(result.count("apps.nvmeof-host.unfinished")).isEqualTo(1);
        assertThat(result.measure("apps.nvmeof-host.latency.max_s"))
                .isCloseTo(8, within(0.02))
                .isCloseTo(result.measure("nvme.io_stall.max_s"), within(0.001));
    }

    @Test
    void theStalledQueuePairOfAnAppThatDeclaresNothingIsUnfinished() {
        Rig rig = Rig.star("");
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b, (peer, step) -> Peer.override(step, QpAttr.RNR_RETRY, 7));
        a.send(1, 64);
        rig.run(SECOND);

        assertThat(rig.count("apps.test.unfinished")).isEqualTo(1);
        assertThat(rig.resultSoFar().measure("apps.test.latency.max_s")).isCloseTo(1, within(0.001));
    }
}
