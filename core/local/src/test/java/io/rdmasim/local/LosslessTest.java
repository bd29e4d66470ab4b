package io.rdmasim.local;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.wire.PortCounter;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Credits, lanes and head-of-queue lifetimes. */
class LosslessTest {
    /** Each host writes to the one two switches on, so every cable of the ring waits for the next. */
    private static RunResult ring(String sm, String duration) {
        return Rig.result("""
                duration: %s
                fabric: {topology: 'ring:5'}
                sm: {%s}
                apps: [{app: write-bw, hosts: 'h[0-4]', to: 'h[2-4],h[0-1]', bytes: 20MB, start: 1ms, qp: {timeout: 0}}]
                """.formatted(duration, sm));
    }

    @Test
    void aRingUnderMinHopDeadlocks() {
        RunResult early = ring("routing: minhop, hoq_life: 20, leaf_hoq_life: 20", "50ms");
        RunResult late = ring("routing: minhop, hoq_life: 20, leaf_hoq_life: 20", "1h");
        assertThat(late.count("bytes.delivered"))
                .isEqualTo(early.count("bytes.delivered"))
                .isBetween(1L, 50_000_000L);
        assertThat(late.metrics())
                .containsEntry("packets.dropped", 0L)
                .containsEntry("apps.write-bw.verified_bytes", 0L);
        assertThat(late.count("sm.sweeps"))
                .as("light sweeps get through on VL15")
                .isZero();
    }

    @Test
    void underUpDownItDoesNot() {
        assertThat(ring("routing: updn", "50ms").metrics())
                .containsEntry("apps.write-bw.verified_bytes", 100_000_000L)
                .containsEntry("packets.dropped", 0L);
    }

    @Test
    void aDeadlockLastsUntilTheHeadOfAQueueHasOutlivedItsLifetime() {
        assertThat(ring("routing: minhop", "1070ms").count("packets.dropped")).isZero();
        assertThat(ring("routing: minhop", "1090ms").count("packets.dropped.head_of_queue"))
                .isPositive();
    }

    /** The link to h1 is so slow that the switch before it waits for credit for many lifetimes of 4 ms. */
    @Test
    void sevenExpiriesInARowStallTheLane() {
        Rig rig = Rig.on("topology: 'leaf-spine:leaves=2,spines=1,hosts=1'", """
                sm: {hoq_life: 10, leaf_hoq_life: 20}
                faults: [{do: port-down, hosts: h1, for: 0s, set: {rate: 1Mbps}}]
                """);
        rig.run(SECOND);
        Peer sender = new Peer(rig, "h0", QpType.UD);
        Peer sink = new Peer(rig, "h1", QpType.UD);
        sender.connect(sink, step -> {});
        for (int i = 0; i < 30; i++) {
            sender.post(SendRequest.datagram(
                    i, sender.pd.createAh(sender.pathTo(sink)), 99, Peer.QKEY, sender.memory.sge(0, 4096)));
        }
        rig.run(SECOND);
        List<Long> discards = rig.events("spine0", PacketEvent.Dropped.class).stream()
                .map(Event::time)
                .toList();
        assertThat(Rig.gapsMs(discards)).startsWith(4L, 4L, 4L, 4L, 4L, 4L, 0L, 0L);
        assertThat(rig.node("spine0").port(2).counter(PortCounter.TRANSMIT_DISCARDS))
                .isEqualTo(discards.size());
    }

    @ParameterizedTest
    @ValueSource(strings = {"wire", "{host: 50us}"})
    void flowsIntoOnePortShareItEvenlyWithoutLossOrLongQueues(String timing) {
        String apps = IntStream.rangeClosed(1, 8)
                .mapToObj(host ->
                        "{app: write-bw, name: f%1$s, port: %1$s, hosts: h%1$s, to: h0, bytes: 1GB, tx_depth: 512, start: 1ms}"
                                .formatted(host))
                .collect(Collectors.joining(", "));
        Rig rig = Rig.on("topology: 'star:9', timing: " + timing, "apps: [" + apps + "]");
        rig.run(5 * MILLISECOND);
        RunResult before = rig.resultSoFar();
        rig.run(8 * MILLISECOND);
        RunResult after = rig.resultSoFar();
        double share = 100e9 / 8 * 4096 / (4096 + 26) * 0.008 / 8;
        for (int host = 1; host <= 8; host++) {
            String bytes = "apps.f" + host + ".bytes";
            assertThat((double) after.count(bytes) - before.count(bytes)).isCloseTo(share, within(0.02 * share));
            assertThat(rig.node("h" + host).port(1).counter(PortCounter.TRANSMIT_WAIT))
                    .isGreaterThan(7_000_000);
        }
        assertThat(after.count("packets.dropped")).isZero();
        assertThat(after.count("buffer.max_bytes")).isLessThan(timing.equals("wire") ? 8 * 80_000 : 8 * 1_500_000);
    }

    @ParameterizedTest
    @CsvSource({"1xSDR, wire", "4xFDR, wire", "2xHDR, coarse", "4xNDR, '{host: 10us, switch: 1us}'", "4xXDR, wire"})
    void oneFlowFillsTheLinksOfAnyRateAndLength(String rate, String timing) {
        Rig rig = Rig.on(
                "topology: 'fat-tree:4', rate: %s, timing: %s".formatted(rate, timing),
                "apps: [{app: write-bw, hosts: h1, to: h15, bytes: 1TB, size: 1MB}]");
        long bitsPerSecond = Units.rate(rate).bitsPerSecond();
        long span = (long) (40e6 * 8 / bitsPerSecond * SECOND);
        while (rig.count("bytes.delivered") == 0) {
            rig.run(100 * MICROSECOND);
        }
        long before = rig.node("h15").port(1).counter(PortCounter.RECEIVE_DATA);
        rig.run(span);
        assertThat(4.0 * (rig.node("h15").port(1).counter(PortCounter.RECEIVE_DATA) - before))
                .isBetween(0.98 * 40e6, 1.001 * 40e6);
    }

    /** h8 to h1 shares no host with the incast, only the one cable between the leaves. */
    private static double bystander(String incast, String sl2vl) {
        return Rig.result("""
                duration: 10ms
                fabric: {topology: 'leaf-spine:leaves=2,spines=1,hosts=8'}
                sm: {sl2vl: %s, partitions: [{pkey: 1, full: 'h0,h[2-7],h9'}, {pkey: 2, full: 'h1,h8', sl: 1}]}
                apps:
                  - {app: write-bw, name: bystander, hosts: h8, to: h1, bytes: 4MB, start: 3ms}
                  - {app: write-bw, name: incast, hosts: '%s', to: h0, bytes: 50MB, start: 500us}
                """.formatted(sl2vl, incast)).measure("apps.bystander.bytes_per_s") * 8;
    }

    @Test
    void congestionSpreadsWithinALaneAndNotToAnother() {
        assertThat(bystander("h9", "[0]")).isBetween(45e9, 55e9);
        assertThat(bystander("h9,h[2-7]", "[0]")).isBetween(10e9, 20e9);
        assertThat(bystander("h9,h[2-7]", "[0, 5]")).isBetween(75e9, 90e9);
    }

    @Test
    void aLevelGoesOnItsLaneOrIsDiscarded() {
        Rig rig = Rig.star("sm: {sl2vl: [0, 6, 15]}");
        Peer a = new Peer(rig, "h1", QpType.UD);
        Peer b = new Peer(rig, "h2", QpType.UD);
        Peer.connect(a, b);
        for (int level = 0; level < 3; level++) {
            b.receive(level, 0, 100);
            a.post(SendRequest.datagram(
                    1, a.pd.createAh(a.pathTo(b).withServiceLevel(level)), b.qp.number(), Peer.QKEY));
        }
        rig.run(MILLISECOND);
        assertThat(rig.sent())
                .map(sent -> sent.packet().serviceLevel + " on " + sent.packet().lane)
                .containsExactly("0 on 0", "1 on 6");
        assertThat(b.statuses()).hasSize(2);
        assertThat(rig.count("packets.dropped.no_lane")).isEqualTo(1);
    }

    /** A leak would stop the second transfer, or slow it. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "loss, rate: 0.05",
                "corrupt, rate: 0.05",
                "duplicate, rate: 0.05",
                "reorder, rate: 0.05, by: 5us",
                "port-down",
                "latency, add: 1ms"
            })
    void noFaultLosesOrMakesCredits(String fault) {
        Rig rig = Rig.on("topology: 'leaf-spine:leaves=2,spines=1,hosts=3'", """
                apps:
                  - {app: write-bw, name: during, hosts: 'h[1-2]', to: h3, bytes: 10MB, qp: {timeout: 8, retry_cnt: 7}}
                  - {app: write-bw, name: after, hosts: 'h[1-2]', to: h4, bytes: 10MB, start: 1s}
                faults: [{at: 1200us, for: 1ms, switches: spine0, do: %s}]
                """.formatted(fault));
        rig.runUntil(2 * SECOND);
        assertThat(rig.resultSoFar().measure("apps.after.bytes_per_s") * 8).isBetween(90e9, 100e9);
        assertThat(rig.count("buffer.max_bytes")).isLessThan(fault.startsWith("latency") ? 30_000_000 : 160_000);
        assertThat(rig.count("packets.sent") + rig.count("packets.copied"))
                .isEqualTo(rig.count("packets.delivered") + rig.count("packets.dropped"));
    }
}
