package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IpoibTest {
    private static Rig run(String mode, String faults) {
        Rig rig = new Rig("""
            duration: 3s
            fabric: {topology: 'star:3,ports=2', rate: 1xSDR, link_training: 10ms}
            sm: {hosts: h2}
            machines: [{hosts: all, ipoib: {mode: connected}}, {hosts: h0, ipoib: {mode: %s}}]
            apps: [{app: netperf, hosts: h1, to: h0, start: 1ms, length: 100ms, interval: 20ms}]
            faults: [%s]
            """.formatted(mode, faults));
        rig.finish();
        return rig;
    }

    private static double throughput(Rig rig) {
        List<String> lines = rig.output("h1");
        return Double.parseDouble(lines.get(lines.size() - 1).replaceAll(".* ", ""));
    }

    @ParameterizedTest
    @CsvSource({"datagram, 0", "connected, 2"})
    void aStreamFillsTheLinkAndUsesConnectionsOnlyIfBothEndsCan(String mode, int connections) {
        Rig rig = run(mode, "");
        assertThat(throughput(rig)).isBetween(1900.0, 2000.0);
        assertThat(rig.output("h1"))
                .filteredOn(line -> line.matches("Interim result: [\\d. ]{7} 10\\^6bits/s over 0.02 seconds"))
                .hasSize(4);
        assertThat(rig.count("ipoib.connections")).isEqualTo(connections);
        assertThat(rig.count("tcp.retransmits")).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            4096 | ''                  | 2044
            4096 | broadcast_mtu: 4096 | 4092
            1024 | ''                  | 1020
            """)
    void datagramsHaveTheBroadcastGroupsMtu(int portMtu, String sm, int ipBytes) {
        Rig rig = Rig.on("topology: 'star:3', rate: 0.1Gbps, mtu: " + portMtu, """
                sm: {%s}
                apps: [{app: netperf, hosts: h1, to: h2, length: 1100ms, interval: 0, start: 100ms}]
                """.formatted(sm));
        rig.runUntil(1200 * MILLISECOND);
        assertThat(longestIpPacket(rig, 0)).isEqualTo(ipBytes);
    }

    @Test
    void aStreamFollowsANewManagersSmallerMtu() {
        Rig rig = Rig.on("topology: 'star:3', rate: 0.1Gbps", """
                sm: {broadcast_mtu: 4096}
                machines: [{hosts: all, ipoib: {mode: datagram}}]
                apps: [{app: netperf, hosts: h1, to: h2, start: 10ms}]
                faults: [{at: 100ms, do: sm-restart, for: 10ms, set: {broadcast_mtu: 1024}}]
                """);
        rig.runUntil(1200 * MILLISECOND);
        assertThat(longestIpPacket(rig, 500 * MILLISECOND)).isEqualTo(1020);
    }

    private static int longestIpPacket(Rig rig, long since) {
        int ipoibHeader = 4;
        return rig.sent().stream()
                .filter(sent -> sent.time() >= since && !sent.packet().isMad())
                .mapToInt(sent -> sent.packet().payload.length() - ipoibHeader)
                .max()
                .orElseThrow();
    }

    @Test
    void aFewLossesAreMadeGoodWithoutATimeout() {
        Rig rig = run("datagram", "{at: 20ms, do: drop, hosts: h1, packets: all, count: 2}");
        assertThat(rig.count("tcp.retransmits")).isEqualTo(2);
        assertThat(throughput(rig)).isGreaterThan(1900);
    }

    @Test
    void theTimeoutDoubles() {
        Rig rig = run("datagram", "{at: 20ms, do: drop, hosts: h0, packets: all, for: 2s}");
        List<Long> times = rig.sent().stream()
                .filter(sent -> sent.host().equals("h1") && !sent.packet().isMad() && sent.time() > 100 * MILLISECOND)
                .map(Rig.Sent::time)
                .toList();
        assertThat(Rig.gapsMs(times)).hasSize(2).satisfies(gaps -> {
            assertThat(gaps.get(0)).isBetween(400L, 410L);
            assertThat(gaps.get(1)).isBetween(800L, 820L);
        });
    }

    @ParameterizedTest
    @CsvSource({"datagram, 1", "datagram, 2", "connected, 1", "connected, 2"})
    void theBondMovesToTheSecondPortOfEitherEnd(String mode, int switchPort) {
        Rig rig = run(mode, "{at: 20ms, do: port-down, links: 'leaf0:%s'}".formatted(switchPort));
        assertThat(rig.kernelLog("h" + (switchPort - 1)))
                .containsSubsequence(
                        "ib0: Port state change event",
                        "ib0: flushing",
                        "bond0: (slave ib1): making interface the new active one");
        assertThat(rig.count("ipoib.failovers")).isEqualTo(1);
        assertThat(throughput(rig)).isPositive();
    }

    @Test
    void aServerThatRestartsResetsTheStream() {
        assertThat(run("connected", "{at: 20ms, do: restart, hosts: h0, for: 1ms}")
                        .output("h1"))
                .endsWith("netperf: data send error: Connection reset by peer");
    }

    @Test
    void theInterfacesComeBackWithTheAdapter() {
        assertThat(throughput(run("connected", "{at: 20ms, do: device-remove, hosts: h1, for: 50ms}")))
                .isPositive();
    }

    @Test
    void hostsThatWereCutOffAreToldToJoinTheGroupAgain() {
        RunResult result = Rig.result("""
            duration: 8s
            fabric: {topology: 'fat-tree:4'}
            machines: [{hosts: all, ipoib: {}}]
            apps: [{app: server, hosts: h1}, {app: client, hosts: h5, to: h1, start: 5s}]
            faults: [{at: 1s, do: split, hosts: 'h[4-7]', for: 1s}]
            """);
        assertThat(result.count("connections.up")).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"all, 1", "h1, 0"})
    void rdmaCmFindsOnlyPeersThatAnswerArp(String withIpoib, int up) {
        RunResult result = Rig.result("""
            duration: 5s
            fabric: {topology: 'fat-tree:4', start: cold}
            machines: [{hosts: %s, ipoib: {}}]
            apps: [{app: server, hosts: h9}, {app: client, hosts: h1, to: h9}]
            """.formatted(withIpoib));
        assertThat(result.count("connections.up")).isEqualTo(up);
        assertThat(result.count("cm.req")).isEqualTo(up);
    }
}
