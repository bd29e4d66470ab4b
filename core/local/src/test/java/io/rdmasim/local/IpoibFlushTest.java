package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.wire.PacketKind;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each event of a port does to an IPoIB interface that is busy. */
class IpoibFlushTest {
    private static final String RESTART = "{at: 100ms, do: sm-restart, for: 10ms}";

    private static Rig stream(String mode, String faults) {
        return Rig.on("topology: 'star:4,ports=2', rate: 1Gbps", """
                sm: {hosts: 'h0,h3', poll_interval: 20ms, poll_retries: 2, smp_timeout: 1ms}
                machines: [{hosts: 'h[1-2]', ipoib: {mode: %s}}]
                apps: [{app: netperf, hosts: h1, to: h2, length: 500ms, interval: 50ms, start: 10ms}]
                faults: [%s]
                """.formatted(mode, faults));
    }

    private static long sentAfterFault(Rig rig, PacketKind kind) {
        return rig.sent().stream()
                .filter(sent -> sent.host().equals("h1") && sent.time() > 100 * MILLISECOND)
                .filter(sent -> PacketKind.of(sent.packet()) == kind)
                .count();
    }

    /** These bring CLIENT_REREGISTER alone, after SM_CHANGE, and after PKEY_CHANGE. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                RESTART,
                "{at: 100ms, do: crash, hosts: h0}",
                "{at: 100ms, do: sm-restart, for: 10ms, set: {partitions: [{pkey: 0x7fff, full: all}, {pkey: 5, full: all}]}}"
            })
    void aReregistrationKeepsTheCarrierAndTheConnections(String fault) {
        Rig rig = stream("connected", fault);
        rig.runUntil(500 * MILLISECOND);
        assertThat(sentAfterFault(rig, PacketKind.SA_MULTICAST))
                .as("each interface joins once")
                .isEqualTo(2);
        assertThat(sentAfterFault(rig, PacketKind.SA_PATH)).isZero();
        assertThat(Stream.of("ipoib.failovers", "ipoib.connections", "tcp.retransmits")
                        .map(rig::count))
                .containsExactly(0L, 2L, 0L);
        List<Double> rates = rig.output("h1").stream()
                .filter(line -> line.startsWith("Interim"))
                .map(line -> Double.valueOf(line.split(" +", -1)[2]))
                .toList();
        assertThat(rates).hasSizeGreaterThan(7).allMatch(rate -> rate > 900);
    }

    @Test
    void inDatagramModeAReregistrationAsksForThePathAgainAndLeaksNothing() {
        Rig rig = stream("datagram", RESTART);
        rig.runUntil(90 * MILLISECOND);
        Map<String, Integer> before = rig.resources("h1");
        rig.runUntil(1500 * MILLISECOND);
        assertThat(sentAfterFault(rig, PacketKind.SA_PATH)).isEqualTo(1);
        assertThat(rig.count("ipoib.failovers")).isZero();
        assertThat(rig.output("h1")).last().asString().matches("[\\d. ]+");
        assertThat(rig.resources("h1")).isEqualTo(before);
    }

    @Test
    void aJoinThatAFlushOvertakesCountsOnce() {
        Rig rig = stream("connected", RESTART + ", {at: 150ms, do: sm-restart, for: 10ms}");
        rig.runUntil(90 * MILLISECOND);
        rig.inject("{do: drop, hosts: h1, packets: sa.multicast, for: 50ms}");
        rig.runUntil(1500 * MILLISECOND);
        assertThat(sentAfterFault(rig, PacketKind.SA_MULTICAST))
                .as("each interface joins once for each manager")
                .isEqualTo(4);
        assertThat(rig.resources("h1"))
                .as("the group's handle on each interface")
                .containsEntry("ah", 2);
    }

    @Test
    void aPortThatGoesDownLosesItsCarrierAndItsConnection() {
        Rig rig = stream("connected", "{at: 100ms, do: port-down, links: 'h1:1'}");
        rig.runUntil(101 * MILLISECOND);
        assertThat(rig.count("ipoib.failovers")).isEqualTo(1);
        assertThat(rig.kernelLog("h1")).anyMatch(line -> line.startsWith("ib0: Reap connection"));
    }
}
