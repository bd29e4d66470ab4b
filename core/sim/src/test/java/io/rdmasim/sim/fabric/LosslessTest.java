package io.rdmasim.sim.fabric;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.NANOSECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.fatTree;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.fabric.Generators.torus;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.hostLatency;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.partition;
import static io.rdmasim.sim.rig.Parts.partitions;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static io.rdmasim.sim.rig.Parts.star;
import static io.rdmasim.sim.rig.Parts.timing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.fabric.FabricSettings.Timing;
import io.rdmasim.sim.rig.FaultPart;
import io.rdmasim.sim.rig.Keys;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.ManagerSpec;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.scenario.app.Perftest;
import io.rdmasim.sim.scenario.app.QpSpec;
import io.rdmasim.sim.scenario.app.QpSpec.AckTimeout;
import io.rdmasim.sim.scenario.app.WriteBwSpec;
import io.rdmasim.sim.scenario.fault.CorruptFault;
import io.rdmasim.sim.scenario.fault.DuplicateFault;
import io.rdmasim.sim.scenario.fault.LatencyFault;
import io.rdmasim.sim.scenario.fault.LinkChange;
import io.rdmasim.sim.scenario.fault.RandomPacketFault.Packets;
import io.rdmasim.sim.scenario.fault.ReorderFault;
import io.rdmasim.sim.subnet.Routing;
import io.rdmasim.sim.wire.PortCounter;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Credits, lanes and head-of-queue lifetimes. */
class LosslessTest {
    /** Each host writes to the one two switches on, so every cable of the ring waits for the next. */
    private static Result ring(Keys sm, long duration) {
        return Rig.result(
                torus(List.of(5), 1),
                duration(duration),
                sm(sm),
                app(WriteBwSpec.class)
                        .on(hosts(0, 4))
                        .to("h2", "h3", "h4", "h0", "h1")
                        .startingAt(MILLISECOND)
                        .with(Perftest::bytes, 20_000_000)
                        .with(AckTimeout::timeout, 0));
    }

    @Test
    void aRingUnderMinHopDeadlocks() {
        Result early = ring(
                set(ManagerSpec::routing, Routing.Engine.MINHOP)
                        .and(ManagerSpec::hoqLife, 20)
                        .and(ManagerSpec::leafHoqLife, 20),
                50 * MILLISECOND);
        Result late = ring(
                set(ManagerSpec::routing, Routing.Engine.MINHOP)
                        .and(ManagerSpec::hoqLife, 20)
                        .and(ManagerSpec::leafHoqLife, 20),
                3600 * SECOND);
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
        assertThat(ring(set(ManagerSpec::routing, Routing.Engine.UPDN), 50 * MILLISECOND)
                        .metrics())
                .containsEntry("apps.write-bw.verified_bytes", 100_000_000L)
                .containsEntry("packets.dropped", 0L);
    }

    @Test
    void aDeadlockLastsUntilTheHeadOfAQueueHasOutlivedItsLifetime() {
        assertThat(ring(set(ManagerSpec::routing, Routing.Engine.MINHOP), 1070 * MILLISECOND)
                        .count("packets.dropped"))
                .isZero();
        assertThat(ring(set(ManagerSpec::routing, Routing.Engine.MINHOP), 1090 * MILLISECOND)
                        .count("packets.dropped.head_of_queue"))
                .isPositive();
    }

    /** The link to h1 is so slow that the switch before it waits for credit for many lifetimes of 4 ms. */
    @Test
    void sevenExpiriesInARowStallTheLane() {
        Rig rig = Rig.on(
                leafSpine(2, 1, 1),
                sm(set(ManagerSpec::hoqLife, 10).and(ManagerSpec::leafHoqLife, 20)),
                portDown().on("h1").lasting(0).with(LinkChange::rate, Units.rate("1Mbps")));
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

    static Stream<Arguments> hostCables() {
        return Stream.of(Arguments.of(100 * NANOSECOND, 80_000), Arguments.of(50 * MICROSECOND, 1_500_000));
    }

    @ParameterizedTest
    @MethodSource("hostCables")
    void flowsIntoOnePortShareItEvenlyWithoutLossOrLongQueues(long latency, long bytesPerInput) {
        Part[] apps = IntStream.rangeClosed(1, 8)
                .mapToObj(host -> app(WriteBwSpec.class)
                        .named("f" + host)
                        .on("h" + host)
                        .to("h0")
                        .startingAt(MILLISECOND)
                        .with(Perftest::port, host)
                        .with(Perftest::bytes, 1_000_000_000)
                        .with(Perftest::txDepth, 512))
                .toArray(Part[]::new);
        Rig rig = Rig.on(star(9), hostLatency(latency), all(apps));
        rig.run(5 * MILLISECOND);
        Result before = rig.resultSoFar();
        rig.run(8 * MILLISECOND);
        Result after = rig.resultSoFar();
        double share = 100e9 / 8 * 4096 / (4096 + 26) * 0.008 / 8;
        for (int host = 1; host <= 8; host++) {
            String bytes = "apps.f" + host + ".bytes";
            assertThat((double) after.count(bytes) - before.count(bytes)).isCloseTo(share, within(0.02 * share));
            assertThat(rig.node("h" + host).port(1).counter(PortCounter.TRANSMIT_WAIT))
                    .isGreaterThan(7_000_000);
        }
        assertThat(after.count("packets.dropped")).isZero();
        assertThat(after.count("buffer.max_bytes")).isLessThan(8 * bytesPerInput);
    }

    static Stream<Arguments> links() {
        return Stream.of(
                Arguments.of("1xSDR", timing(Timing.WIRE)),
                Arguments.of("4xFDR", timing(Timing.WIRE)),
                Arguments.of("2xHDR", timing(Timing.COARSE)),
                Arguments.of(
                        "4xNDR",
                        set(FabricSettings::timing, new FabricSettings.Latencies(10 * MICROSECOND, MICROSECOND))),
                Arguments.of("4xXDR", timing(Timing.WIRE)));
    }

    @ParameterizedTest
    @MethodSource("links")
    void oneFlowFillsTheLinksOfAnyRateAndLength(String rate, Part timing) {
        Rig rig = Rig.on(
                fatTree(4),
                set(FabricSettings::rate, Units.rate(rate)),
                timing,
                app(WriteBwSpec.class)
                        .on("h1")
                        .to("h15")
                        .with(Perftest::bytes, 1_000_000_000_000L)
                        .with(Perftest::size, 1_000_000));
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
    private static double bystander(List<Integer> sl2vl, String... incast) {
        return Rig.result(
                                leafSpine(2, 1, 8),
                                duration(10 * MILLISECOND),
                                sm(set(ManagerSpec::sl2vl, sl2vl)
                                        .and(partitions(
                                                partition(1, 0, "h0", "h2", "h3", "h4", "h5", "h6", "h7", "h9"),
                                                partition(2, 1, "h1", "h8")))),
                                app(WriteBwSpec.class)
                                        .named("bystander")
                                        .on("h8")
                                        .to("h1")
                                        .startingAt(3 * MILLISECOND)
                                        .with(Perftest::bytes, 4_000_000),
                                app(WriteBwSpec.class)
                                        .named("incast")
                                        .on(incast)
                                        .to("h0")
                                        .startingAt(500 * MICROSECOND)
                                        .with(Perftest::bytes, 50_000_000))
                        .measure("apps.bystander.bytes_per_s")
                * 8;
    }

    @Test
    void congestionSpreadsWithinALaneAndNotToAnother() {
        String[] many = {"h9", "h2", "h3", "h4", "h5", "h6", "h7"};

        assertThat(bystander(List.of(0), "h9")).isBetween(45e9, 55e9);
        assertThat(bystander(List.of(0), many)).isBetween(10e9, 20e9);
        assertThat(bystander(List.of(0, 5), many)).isBetween(75e9, 90e9);
    }

    @Test
    void aLevelGoesOnItsLaneOrIsDiscarded() {
        Rig rig = Rig.star(sm(set(ManagerSpec::sl2vl, List.of(0, 6, 15))));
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

    static Stream<FaultPart> faultsOnCables() {
        return Stream.of(
                loss(0.05),
                fault(CorruptFault.class).with(Packets::rate, 0.05),
                fault(DuplicateFault.class).with(Packets::rate, 0.05),
                fault(ReorderFault.class).with(Packets::rate, 0.05).with(ReorderFault::by, 5 * MICROSECOND),
                portDown(),
                fault(LatencyFault.class).with(LatencyFault::add, MILLISECOND));
    }

    /** A leak would stop the second transfer, or slow it. */
    @ParameterizedTest
    @MethodSource("faultsOnCables")
    void noFaultLosesOrMakesCredits(FaultPart fault) {
        Rig rig = Rig.on(
                leafSpine(2, 1, 3),
                app(WriteBwSpec.class)
                        .named("during")
                        .on("h1", "h2")
                        .to("h3")
                        .with(Perftest::bytes, 10_000_000)
                        .with(AckTimeout::timeout, 8)
                        .with(QpSpec::retryCnt, 7),
                app(WriteBwSpec.class)
                        .named("after")
                        .on("h1", "h2")
                        .to("h4")
                        .startingAt(SECOND)
                        .with(Perftest::bytes, 10_000_000),
                fault.on("spine0").at(1200 * MICROSECOND).lasting(MILLISECOND));
        rig.runUntil(2 * SECOND);
        assertThat(rig.resultSoFar().measure("apps.after.bytes_per_s") * 8).isBetween(90e9, 100e9);
        assertThat(rig.count("buffer.max_bytes")).isLessThan(fault.kind() == LatencyFault.class ? 30_000_000 : 160_000);
        assertThat(rig.count("packets.sent") + rig.count("packets.copied"))
                .isEqualTo(rig.count("packets.delivered") + rig.count("packets.dropped"));
    }
}
