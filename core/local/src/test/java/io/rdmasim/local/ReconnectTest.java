package io.rdmasim.local;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.FabricEvent;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two clients with two connections each to one server, under each kind of fault. */
class ReconnectTest {
    private static String scenario(String client, String faults) {
        return """
                duration: 30s
                fabric: {topology: 'star:4'}
                apps:
                  - {app: server, hosts: h1}
                  - {app: client, hosts: 'h[2-3]', to: h1, start: 10ms, connections: 2, qp: {timeout: 14, retry_cnt: 6}, %s}
                faults: [%s]
                """.formatted(client, faults);
    }

    private static RunResult run(String client, String faults) {
        RunResult result = Rig.result(scenario(client, faults));
        assertThat(result.count("packets.sent"))
                .as("every packet is accounted for")
                .isEqualTo(result.count("packets.delivered") + result.count("packets.dropped"));
        assertThat(result.count("apps.client.corrupt")).isZero();
        return result;
    }

    /** The counts of connections: up, half-open, lost, failed, unrecovered. */
    private static List<Long> connections(RunResult result) {
        return Stream.of("up", "half_open", "lost", "failed", "unrecovered")
                .map(name -> result.count("connections." + name))
                .toList();
    }

    @Test
    void eachConnectionProvesItselfWithOneEcho() {
        RunResult result = run("heartbeat: 0", "");
        assertThat(connections(result)).containsExactly(4L, 0L, 0L, 0L, 0L);
        assertThat(result.metrics())
                .containsEntry("apps.client.ops", 4L)
                .containsEntry("bytes.delivered", 4L * 2 * 64)
                .containsEntry("cm.req", 4L);
    }

    @Test
    void aRestartIsAnnouncedAndClientsBackOffUntilTheServerListens() {
        RunResult result = run("reconnect: {delay: 1s, backoff: 2}", "{at: 5s, do: restart, hosts: h1, for: 4s}");
        assertThat(connections(result)).containsExactly(4L, 0L, 4L, 8L, 0L);
        assertThat(result.metrics()).containsEntry("cm.dreq", 4L).containsEntry("cm.rej.8", 8L);
        assertThat(result.measure("recovery.max_s")).as("1 s + 2 s + 4 s").isBetween(7.0, 7.01);
    }

    @Test
    void aClientsOwnRestartCountsAsALoss() {
        RunResult result = run("heartbeat: 0", "{at: 5s, do: restart, hosts: h2, for: 2s}");
        assertThat(connections(result)).containsExactly(4L, 0L, 2L, 0L, 0L);
        assertThat(result.measure("recovery.p50_s")).isBetween(2.0, 2.01);
    }

    @Test
    void aConnectionNeverReplacedCountsAtItsAge() {
        RunResult result = run("reconnect: {attempts: 2}", "{at: 5s, do: restart, hosts: h1, for: 10s}");
        assertThat(connections(result)).containsExactly(0L, 0L, 4L, 8L, 4L);
        assertThat(result.measure("recovery.max_s")).isBetween(24.99, 25.0);
    }

    @Test
    void aCrashIsSilentAndOnlyAHeartbeatFindsIt() {
        String crash = "{at: 5s, do: crash, hosts: h1, for: 2s}";
        RunResult unaware = run("heartbeat: 0", crash);
        assertThat(connections(unaware)).containsExactly(0L, 4L, 0L, 0L, 4L);
        assertThat(unaware.count("cm.dreq")).isZero();
        assertThat(run("heartbeat: 1s", crash).metrics())
                .containsEntry("connections.up", 4L)
                .containsEntry("wc.RETRY_EXC_ERR", 4L);
    }

    @Test
    void aFlapIsHarmlessWithoutTrafficAndFatalWithIt() {
        String flap = "{at: 5s, do: port-down, hosts: h2, for: 1s}";
        assertThat(connections(run("heartbeat: 0", flap))).containsExactly(4L, 0L, 0L, 0L, 0L);
        RunResult busy = run("heartbeat: 100ms", flap);
        assertThat(busy.metrics())
                .containsEntry("wc.RETRY_EXC_ERR", 2L)
                .containsEntry("connections.up", 4L)
                .containsEntry("connections.half_open", 0L);
    }

    @Test
    void retriesOutlastAShortOutage() {
        RunResult result = run("heartbeat: 100ms", "{at: 5s, do: loss, hosts: h2, rate: 1, for: 400ms}");
        assertThat(connections(result)).containsExactly(4L, 0L, 0L, 0L, 0L);
        assertThat(result.count("rc.timeouts")).isPositive();
    }

    @ParameterizedTest
    @ValueSource(strings = {"h1", "h2"})
    void connectionsComeBackWithARemovedDevice(String host) {
        RunResult result = run("heartbeat: 1s", "{at: 5s, do: device-remove, hosts: " + host + ", for: 3s}");
        assertThat(result.metrics())
                .containsEntry("connections.up", 4L)
                .containsEntry("connections.half_open", 0L)
                .containsEntry("connections.lost", host.equals("h1") ? 4L : 2L);
    }

    @Test
    void aPortStaysDownUntilPortUp() {
        String down = "{at: 5s, do: port-down, hosts: h2}";
        assertThat(run("heartbeat: 1s", down).count("connections.up")).isEqualTo(2);
        assertThat(run("heartbeat: 1s", down + ", {at: 10s, do: port-up, hosts: h2}")
                        .count("connections.up"))
                .isEqualTo(4);
    }

    @Test
    void overlappingFaultsEndWithTheLastOfThem() {
        Rig rig = new Rig(
                scenario(
                        "heartbeat: 0",
                        "{at: 1s, do: port-down, hosts: h2, for: 5s}, {at: 2s, do: crash, hosts: h2, for: 1s}, {at: 2s, do: restart, hosts: h2, for: 8s}"));
        rig.finish();
        assertThat(rig.events("h2", FabricEvent.PortStateChanged.class))
                .map(event -> event.time() / SECOND)
                .containsExactly(1L, 7L, 7L, 7L);
        assertThat(rig.events("h2", AppEvent.Start.class))
                .map(event -> event.time() / SECOND)
                .containsExactly(0L, 10L);
    }

    @Test
    void aPacketOnTheCableIsLostWithIt() {
        RunResult result = Rig.result("""
                duration: 1s
                fabric: {topology: 'star:3', link_training: 0s}
                apps: [{app: client, hosts: h1, to: h2, reconnect: {attempts: 0}}]
                faults:
                  - {do: latency, hosts: h1, add: 50ms, for: 10ms}
                  - {at: 20ms, do: port-down, hosts: h1, for: 0s}
                """);
        assertThat(result.metrics())
                .containsEntry("packets.dropped.link_down", 1L)
                .containsEntry("sa.queries", 1L);
    }

    @Test
    void latencyIsAddedBothWaysAndJitterKeepsOrder() {
        RunResult result = run("heartbeat: 100ms", "{at: 5s, do: latency, hosts: h1, add: 5ms, jitter: 1ms, for: 2s}");
        assertThat(result.measure("apps.client.latency.max_s")).isBetween(0.011, 0.0122);
        assertThat(result.measure("apps.client.latency.p50_s")).isLessThan(0.0002);
        assertThat(result.count("rc.sequence_naks")).isZero();
    }

    @Test
    void latenciesBeyondTheEndOfTimeOnlyHoldPacketsBack() {
        RunResult result =
                Rig.result(scenario("heartbeat: 0", "{do: latency, hosts: h2, add: 20d, every: 1ms, times: 8}"));
        assertThat(result.metrics()).containsEntry("connections.up", 2L).containsEntry("packets.dropped", 0L);
    }

    @Test
    void aDropTakesItsCountAndConnectTimeoutCutsTheWaitShort() {
        String drop = "{do: drop, hosts: h1, packets: cm.rep, count: 2}";
        assertThat(run("heartbeat: 0", drop).metrics())
                .containsEntry("packets.dropped.filter", 2L)
                .containsEntry("cm.rep", 6L)
                .containsEntry("connections.failed", 0L);
        assertThat(run("connect_timeout: 1s", drop).metrics())
                .containsEntry("cm.rej.4", 2L)
                .containsEntry("connections.failed", 2L)
                .containsEntry("connections.up", 4L);
    }

    @Test
    void aServerThatDiesBetweenItsAckAndItsEchoIsNoticed() {
        RunResult result = run(
                "echo_timeout: 3s",
                "{do: drop, hosts: h1, packets: rc.send, for: 1s}, {at: 1s, do: crash, hosts: h1, for: 1s}");
        assertThat(result.metrics()).containsEntry("connections.up", 4L).containsEntry("wc.RETRY_EXC_ERR", 0L);
        assertThat(result.count("connections.failed")).isGreaterThanOrEqualTo(4);
    }

    @Test
    void aRepeatedFaultPicksItsTargetsAnew() {
        Rig rig = new Rig(scenario(
                "heartbeat: 0", "{at: 1s, do: restart, hosts: 'h[2-3]', pick: 1, for: 100ms, every: 1s, times: 20}"));
        assertThat(rig.finish().count("connections.lost")).isEqualTo(40);
        assertThat(rig.events("h2", AppEvent.Exit.class).size()).isBetween(3, 17);
    }

    @Test
    void aHostReachesItselfWithoutTheFabric() {
        Rig rig = new Rig(
                "duration: 1s\nfabric: {topology: 'star:2'}\napps: [{app: server, hosts: h0}, {app: client, hosts: h0, to: h0, start: 1ms}]");
        assertThat(rig.finish().count("connections.up")).isEqualTo(1);
        assertThat(rig.sent()).isEmpty();
    }

    @Test
    void fanoutSpreadsClientsEvenly() {
        Rig rig = new Rig(
                "duration: 1s\nfabric: {topology: 'star:9'}\napps: [{app: server, hosts: 'h[0-2]'}, {app: client, hosts: 'h[3-8]', to: 'h[0-2]', fanout: 2, start: 1ms}]");
        assertThat(rig.finish().count("connections.up")).isEqualTo(12);
        assertThat(rig.cmExchange().stream()
                        .filter(message -> message.endsWith("REP"))
                        .collect(Collectors.groupingBy(message -> message, Collectors.counting()))
                        .values())
                .containsExactly(4L, 4L, 4L);
    }
}
