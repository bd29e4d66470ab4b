package io.rdmasim.sim.apps;

import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.fatTree;
import static io.rdmasim.sim.rig.Parts.COLD;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.every;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.set;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.fabric.RoceSettings;
import io.rdmasim.sim.fabric.RoceSettings.IpVersion;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.keys.FamilyMember;
import io.rdmasim.sim.rig.AppPart;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.scenario.app.AppKind;
import io.rdmasim.sim.scenario.app.Perftest;
import io.rdmasim.sim.scenario.app.PingpongKeys;
import io.rdmasim.sim.scenario.app.QpSpec.AckTimeout;
import io.rdmasim.sim.scenario.app.QpSpec.Addressing;
import io.rdmasim.sim.scenario.app.RcPingpongSpec;
import io.rdmasim.sim.scenario.app.ReadBwSpec;
import io.rdmasim.sim.scenario.app.RpingSpec;
import io.rdmasim.sim.scenario.app.SendBwSpec;
import io.rdmasim.sim.scenario.app.UdPingpongSpec;
import io.rdmasim.sim.scenario.app.WriteBwSpec;
import io.rdmasim.sim.scenario.fault.DropFault;
import io.rdmasim.sim.wire.LaneSpeed;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.PacketKind;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The built-in namesakes of rdma-core's and perftest's tools. */
class ToolsTest {

    private static Rig run(Part setup, AppPart tool) {
        Rig rig =
                new Rig(fatTree(4), duration(20 * SECOND), setup, tool.on("h1").to("h9"));
        rig.finish();
        return rig;
    }

    static Stream<Arguments> fabrics() {
        return Stream.of(
                        Named.of("InfiniBand", all()),
                        Named.of("cold InfiniBand", COLD),
                        Named.of("RoCE", ON_ROCE),
                        Named.of("RoCE with IPv6", ON_ROCE.and(RoceSettings::ip, IpVersion.IPV6)))
                .flatMap(fabric ->
                        Stream.of(DeviceModel.HCA, DeviceModel.RXE).map(device -> Arguments.of(fabric, device)));
    }

    @ParameterizedTest
    @MethodSource("fabrics")
    void everyToolRunsOnEveryFabric(Part fabric, DeviceModel model) {
        Part setup = all(fabric, machines(device(model)));
        for (Perftest.Connect connect : Perftest.Connect.values()) {
            for (Class<? extends AppKind> tool : List.of(WriteBwSpec.class, SendBwSpec.class, ReadBwSpec.class)) {
                Rig rig = run(
                        setup,
                        app(tool)
                                .named("bw")
                                .with(Perftest::connect, connect)
                                .with(Perftest::bytes, 300_001)
                                .with(Perftest::size, 1000));
                assertThat(rig.resultSoFar().metrics())
                        .as(tool.getSimpleName())
                        .containsEntry("apps.bw.verified_bytes", 300_001L)
                        .containsEntry("apps.bw.errors", 0L);
                assertThat(rig.output("h1")).anyMatch(line -> line.matches(" 1000 +301 +[\\d.]+ +[\\d.]+\\s+[\\d.]+"));
            }
        }
        for (AppPart tool : List.of(
                app(RcPingpongSpec.class).with(RcPingpongSpec::size, 1000),
                app(UdPingpongSpec.class).with(UdPingpongSpec::size, 1000))) {
            Rig rig = run(setup, tool.with(PingpongKeys::iters, 600));
            assertThat(List.of(rig.output("h1"), rig.output("h9")))
                    .allSatisfy(lines ->
                            assertThat(lines).hasSize(4).anyMatch(line -> line.startsWith("1200000 bytes in")));
            assertThat(rig.count("apps." + FamilyMember.nameOf(tool.kind()) + ".ops"))
                    .isEqualTo(600);
        }
        assertThat(run(setup, app(RpingSpec.class).with(RpingSpec::count, 70).with(RpingSpec::size, 5000))
                        .resultSoFar()
                        .metrics())
                .containsEntry("apps.rping.verified_bytes", 350_000L)
                .containsEntry("connections.half_open", 0L);
    }

    @ParameterizedTest
    @ValueSource(classes = {SendBwSpec.class, ReadBwSpec.class})
    void thePrintedBandwidthIsTheLinks(Class<? extends AppKind> tool) {
        List<String> lines = run(
                        set(FabricSettings::rate, Units.rate("100Gbps")),
                        app(tool).with(Perftest::iters, 600))
                .output("h1");
        double payloadMebibytes = 12.5e9 * 4096 / (4096 + 26) / (1 << 20);
        assertThat(Double.parseDouble(lines.get(lines.size() - 2).strip().split("\\s+", -1)[3]))
                .isBetween(0.98 * payloadMebibytes, payloadMebibytes);
    }

    static Stream<Arguments> depths() {
        return Stream.of(
                Arguments.of(WriteBwSpec.class, 128),
                Arguments.of(SendBwSpec.class, 128),
                Arguments.of(WriteBwSpec.class, 8192));
    }

    /** Published runs of perftest give 5 to 7.5 million in a second on one queue pair. */
    @ParameterizedTest
    @MethodSource("depths")
    void postingLimitsTheRateOfSmallMessages(Class<? extends AppKind> tool, int depth) {
        Rig rig = run(
                set(FabricSettings::rate, LinkRate.of(4, LaneSpeed.EDR)),
                app(tool)
                        .named("bw")
                        .with(Perftest::size, 2)
                        .with(Perftest::iters, 5000)
                        .with(Perftest::txDepth, depth));

        assertThat(rig.resultSoFar().measure("apps.bw.ops_per_s")).isBetween(5e6, 7.5e6);
    }

    /** Published runs of ibv_rc_pingpong give 7 to 13 us at 4 KiB. */
    @Test
    void aPingPongSpinsAndIsFasterWithSmallerMessages() {
        double[] micros = IntStream.of(1, 1024, 4096)
                .mapToDouble(size -> 1e6
                        / run(
                                        set(FabricSettings::rate, LinkRate.of(4, LaneSpeed.EDR)),
                                        app(RcPingpongSpec.class)
                                                .with(PingpongKeys::iters, 300)
                                                .with(RcPingpongSpec::size, size))
                                .resultSoFar()
                                .measure("apps.rc-pingpong.ops_per_s"))
                .toArray();

        assertThat(micros).isSorted();
        assertThat(micros[0]).isGreaterThan(7);
        assertThat(micros[2]).isLessThan(13);
    }

    @Test
    void aFailureIsPrintedAsTheToolPrintsIt() {
        assertThat(run(all(), app(RcPingpongSpec.class).with(Addressing::pkeyIndex, 1))
                        .output("h1"))
                .endsWith("Failed status transport retry counter exceeded (12) for wr_id 2", "parse WC failed 2");
        assertThat(run(
                                all(ON_ROCE, machines(device(DeviceModel.RXE))),
                                app(RcPingpongSpec.class).with(Addressing::gidIndex, 3))
                        .output("h1"))
                .containsExactly("EINVAL: can't read sgid of index 3");
        assertThat(run(drop(every("rc")).on("h9"), app(ReadBwSpec.class).with(AckTimeout::timeout, 10))
                        .output("h1"))
                .anyMatch(line -> line.startsWith(" Failed status 12"));
    }

    @Test
    void aLostDatagramLeavesUdPingpongWaiting() {
        assertThat(run(drop(PacketKind.UD_SEND).on("h9").with(DropFault::count, 1), app(UdPingpongSpec.class))
                        .output("h1"))
                .hasSize(2);
    }
}
