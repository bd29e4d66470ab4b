package io.rdmasim.local;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.PacketEvent;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FaultTest {
    private static final String ECHOES =
            "apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1, start: 1ms, heartbeat: 100ms, qp: {timeout: 14, retry_cnt: 6}}]\n";

    private static List<Long> seconds(Rig rig, String node, Class<? extends Event> kind) {
        return rig.events(node, kind).stream()
                .map(event -> event.time() / SECOND)
                .toList();
    }

    @Test
    void aPausedServerStillAcknowledgesAndAnswersWhenItGoesOn() {
        Rig rig = Rig.star(
                ECHOES + "faults: [{at: 1s, do: pause, hosts: h1, for: 3s}, {at: 2s, do: pause, hosts: h1, for: 1s}]");
        rig.run(5 * SECOND);
        assertThat(rig.resultSoFar().measure("apps.client.latency.max_s")).isBetween(2.9, 3.01);
        assertThat(rig.resultSoFar().metrics()).containsEntry("rc.timeouts", 0L).containsEntry("connections.lost", 0L);
    }

    @Test
    void rollingTakesTheTargetsInTurn() {
        Rig rig = Rig.on("topology: 'star:6'", """
                apps: [{app: server, hosts: 'h[1-5]'}]
                faults: [{at: 1s, do: restart, hosts: 'h[1-5]', for: 2s, rolling: {batch: 2, gap: 30s}}]
                """);
        rig.run(100 * SECOND);
        assertThat(IntStream.rangeClosed(1, 5).mapToObj(host -> seconds(rig, "h" + host, AppEvent.Exit.class)))
                .containsExactly(List.of(1L), List.of(1L), List.of(33L), List.of(33L), List.of(65L));
    }

    @ParameterizedTest
    @CsvSource({"restart, port", "crash, apps.server.port"})
    void anAppComesBackWithTheSettingsThatAreSet(String fault, String path) {
        Rig rig = Rig.star("""
                apps: [{app: server, hosts: 'h[1-2]'}, {app: client, hosts: h3, to: 'h[1-2]', port: 5000}]
                faults: [{at: 2s, do: %s, hosts: h2, for: 1s, set: {%s: 5000}}]
                """.formatted(fault, path));
        rig.run(10 * SECOND);
        assertThat(seconds(rig, "h3", ConnectionEvent.Established.class))
                .singleElement()
                .matches(second -> second >= 3);
        assertThat(rig.events("h1", IbCmEvent.RejSent.class).size()).isGreaterThan(8);
    }

    @ParameterizedTest
    @CsvSource({"out, leaf0, h1", "in, h1, leaf0"})
    void aFaultMayActOneWay(String direction, String loser, String spared) {
        Rig rig = Rig.star(
                ECHOES + "faults: [{at: 1s, for: 300ms, do: loss, rate: 1, hosts: h1, direction: " + direction + "}]");
        rig.run(2 * SECOND);
        assertThat(rig.events(loser, PacketEvent.Dropped.class)).isNotEmpty();
        assertThat(rig.events(spared, PacketEvent.Dropped.class)).isEmpty();
        assertThat(rig.count("rc.duplicates") > 0)
                .as("the server had them, and only its answers were lost")
                .isEqualTo(direction.equals("out"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void aLinkComesBackSlower(String layer) {
        Rig rig = Rig.on("topology: 'star:3', link_layer: " + layer, """
                machines: [{device: hca}]
                apps: [{app: write-bw, hosts: h1, to: h2, bytes: 10MB, start: 2s}]
                faults: [{at: 1s, do: port-down, hosts: h2, for: 10ms, set: {rate: 1xEDR}}]
                """);
        rig.run(3 * SECOND);
        assertThat(rig.resultSoFar().measure("apps.write-bw.bytes_per_s") * 8).isBetween(24e9, 25e9);
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void trafficGoesRoundASwitchThatIsDownAndThroughItOnceItIsBack(String layer) {
        Rig rig = Rig.on("topology: 'leaf-spine:leaves=2,spines=2,hosts=2', link_layer: " + layer, ECHOES + """
                faults: [{at: 1s, do: switch-down, switches: 'spine[0-1]', for: 2s, rolling: {gap: 1s}}]
                """);
        rig.runUntil(2 * SECOND);
        assertThat(rig.node("spine0").port(0).lid()).isZero();
        rig.runUntil(10 * SECOND);
        assertThat(rig.resultSoFar().metrics()).containsEntry("connections.lost", 0L);
        assertThat(rig.count("apps.client.ops")).isGreaterThan(90);
        assertThat(rig.resultSoFar().measure("sm.reroute_s"))
                .isBetween(layer.equals("roce") ? 0 : 1e-5, layer.equals("roce") ? 0 : 0.01);
    }

    @Test
    void aSplitByHostsLeavesEachSideConnected() {
        Rig rig = Rig.on("topology: 'fat-tree:4'", """
                apps:
                  - {app: server, hosts: 'h[1,8]'}
                  - {app: client, hosts: 'h[7,15]', to: 'h[1,8]', start: 1ms, heartbeat: 1s}
                sm: {hosts: 'h0,h9', poll_interval: 100ms}
                faults: [{at: 1s, do: split, hosts: 'h[0-7]'}]
                """);
        rig.run(60 * SECOND);
        assertThat(rig.resultSoFar().metrics())
                .containsEntry("connections.up", 2L)
                .containsEntry("connections.lost", 2L);
    }
}
