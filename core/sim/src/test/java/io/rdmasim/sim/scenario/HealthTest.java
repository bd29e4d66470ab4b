package io.rdmasim.sim.scenario;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.AppPart;
import io.rdmasim.sim.rig.FaultPart;
import io.rdmasim.sim.rig.Keys;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.EchoChannel;
import io.rdmasim.sim.scenario.app.EchoChannel.Transport;
import io.rdmasim.sim.scenario.app.NetperfSpec;
import io.rdmasim.sim.scenario.app.NetpipeSpec;
import io.rdmasim.sim.scenario.app.NvmeofHostSpec;
import io.rdmasim.sim.scenario.app.NvmeofTargetSpec;
import io.rdmasim.sim.scenario.app.Perftest;
import io.rdmasim.sim.scenario.app.PingpongKeys;
import io.rdmasim.sim.scenario.app.RcPingpongSpec;
import io.rdmasim.sim.scenario.app.ReadBwSpec;
import io.rdmasim.sim.scenario.app.RpingSpec;
import io.rdmasim.sim.scenario.app.RstreamSpec;
import io.rdmasim.sim.scenario.app.UdPingpongSpec;
import io.rdmasim.sim.scenario.app.WriteBwSpec;
import io.rdmasim.sim.scenario.fault.LatencyFault;
import io.rdmasim.sim.scenario.fault.PauseFault;
import io.rdmasim.sim.wire.PacketKind;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What is dead or stuck at the end of a run must show in its metrics, whether or not the app has noticed. */
class HealthTest {
    private static Result echoes(Keys machines, Keys client, Part... faults) {
        return Rig.result(
                star(3),
                ON_ROCE,
                duration(20 * SECOND),
                machines(machines),
                server().on("h1"),
                client().on("h2").to("h1").startingAt(100 * MILLISECOND).with(client),
                all(faults));
    }

    private static void assertDownFor(Result result, double seconds) {
        assertThat(result.metrics())
                .containsEntry("connections.up", 0L)
                .containsEntry("connections.never_lost", 0L)
                .containsEntry("connections.unrecovered", 1L);
        assertThat(result.measure("recovery.max_s")).isCloseTo(seconds, within(0.01));
    }

    @Test
    void aHealthyConnectionWithAnEchoInFlightIsNeverLost() {
        Result result = echoes(
                device(DeviceModel.HCA),
                set(ClientSpec::heartbeat, MILLISECOND),
                fault(LatencyFault.class).on("h1").with(LatencyFault::add, 10 * MILLISECOND));

        assertThat(result.metrics())
                .containsEntry("connections.up", 1L)
                .containsEntry("connections.never_lost", 1L)
                .containsEntry("connections.unrecovered", 0L)
                .containsEntry("apps.client.unfinished", 0L)
                .containsEntry("recovery.max_s", 0.0);
    }

    @Test
    void aSenderThatRetriesForEverAfterItsPeersCrashIsUnrecovered() {
        Result result = echoes(
                device(DeviceModel.RXE),
                set(ClientSpec::heartbeat, SECOND),
                crash().on("h1").at(5 * SECOND).lasting(5 * SECOND));

        assertDownFor(result, 20 - 4.1);
        assertThat(result.count("apps.client.unfinished")).isEqualTo(1);
        assertThat(result.measure("apps.client.latency.max_s")).isCloseTo(20 - 5.1, within(0.01));
    }

    @Test
    void anIdleConnectionToACrashedPeerIsUnrecovered() {
        Result result = echoes(
                device(DeviceModel.HCA),
                set(ClientSpec::heartbeat, 0),
                crash().on("h1").at(5 * SECOND).lasting(5 * SECOND));

        assertDownFor(result, 20 - 0.1);
        assertThat(result.count("connections.half_open")).isEqualTo(1);
    }

    static Stream<FaultPart> silences() {
        return Stream.of(portDown().on("h1"), drop(PacketKind.RC_SEND).on("h1"));
    }

    @ParameterizedTest
    @MethodSource("silences")
    void aConnectionThatBothSidesHoldAndThatCarriesNothingIsStalled(FaultPart fault) {
        Result result = echoes(device(DeviceModel.RXE), set(ClientSpec::heartbeat, SECOND), fault.at(5 * SECOND));

        assertDownFor(result, 20 - 5.1);
        assertThat(result.metrics())
                .containsEntry("connections.stalled", 1L)
                .containsEntry("connections.half_open", 0L);
    }

    @Test
    void aFailureThatAPausedAppHasNotReadIsUnrecovered() {
        Result result = echoes(
                device(DeviceModel.HCA),
                set(ClientSpec::heartbeat, SECOND),
                fault(PauseFault.class).on("h2").at(5 * SECOND),
                restart().on("h1").at(6 * SECOND).lasting(SECOND));

        assertDownFor(result, 20 - 4.1);
    }

    @Test
    void aConnectionThatNeverCameUpIsUnrecovered() {
        assertDownFor(
                echoes(
                        device(DeviceModel.HCA),
                        set(ClientSpec::heartbeat, SECOND),
                        portDown().on("h1")),
                20 - 0.1);
    }

    @ParameterizedTest
    @EnumSource
    void anEchoThatAPausedServerOwesIsUnfinished(Transport transport) {
        Result result = Rig.result(
                star(3),
                duration(10 * SECOND),
                server().on("h1").with(EchoChannel::transport, transport),
                client().on("h2")
                        .to("h1")
                        .startingAt(100 * MILLISECOND)
                        .with(ClientSpec::heartbeat, SECOND)
                        .with(EchoChannel::transport, transport),
                fault(PauseFault.class).on("h1").at(5 * SECOND));

        assertThat(result.count("apps.client.unfinished")).isEqualTo(1);
        assertThat(result.measure("apps.client.latency.max_s")).isCloseTo(10 - 5.1, within(0.01));
    }

    static Stream<AppPart> tools() {
        return Stream.of(
                app(WriteBwSpec.class).with(Perftest::bytes, 200_000_000),
                app(ReadBwSpec.class).with(Perftest::bytes, 200_000_000),
                app(RcPingpongSpec.class).with(PingpongKeys::iters, 2000),
                app(UdPingpongSpec.class).with(PingpongKeys::iters, 2000),
                app(RpingSpec.class).with(RpingSpec::count, 200).with(RpingSpec::verbose, false),
                app(NetpipeSpec.class).with(NetpipeSpec::size, 1000).with(NetpipeSpec::iters, 400),
                app(RstreamSpec.class)
                        .with(RstreamSpec::size, 100)
                        .with(RstreamSpec::transfers, 1)
                        .with(RstreamSpec::iters, 400));
    }

    @ParameterizedTest
    @MethodSource("tools")
    void aToolThatHangsIsUnfinishedAndOneThatEndsIsNot(AppPart tool) {
        Part healthy = all(
                duration(2 * SECOND),
                machines(device(DeviceModel.RXE)),
                tool.named("tool").on("h2").to("h1"));

        Result hung = Rig.result(star(3), healthy, portDown().on("h1").at(5 * MILLISECOND));
        assertThat(hung.count("apps.tool.unfinished")).isPositive();
        assertThat(hung.measure("apps.tool.latency.max_s")).isBetween(1.99, 2.0);
        assertThat(hung.measure("apps.tool.bytes_per_s")).isLessThanOrEqualTo(hung.count("apps.tool.bytes") / 1.99);
        assertThat(Rig.result(star(3), healthy).metrics())
                .containsEntry("apps.tool.unfinished", 0L)
                .containsEntry("apps.tool.errors", 0L);
    }

    @Test
    void netperfCountsOnlyTheBytesThatArrived() {
        Result result = Rig.result(
                star(3),
                set(FabricSettings::rate, Units.rate("0.1Gbps")),
                duration(3 * SECOND),
                app(NetperfSpec.class).on("h1").to("h2").startingAt(100 * MILLISECOND),
                portDown().on("h2").at(1200 * MILLISECOND));

        assertThat(result.count("apps.netperf.bytes")).isPositive().isLessThan(result.count("bytes.delivered"));
        assertThat(result.count("apps.netperf.unfinished")).isEqualTo(1);
        assertThat(result.measure("apps.netperf.latency.max_s")).isBetween(1.8, 1.84);
    }

    @Test
    void anIoThatWaitsForItsTargetIsUnfinished() {
        Result result = Rig.result(
                star(3),
                duration(9 * SECOND),
                app(NvmeofTargetSpec.class).on("h1"),
                app(NvmeofHostSpec.class)
                        .on("h2")
                        .to("h1")
                        .startingAt(100 * MILLISECOND)
                        .with(NvmeofHostSpec::iodepth, 4),
                crash().on("h1").at(SECOND));

        assertThat(result.count("apps.nvmeof-host.unfinished")).isEqualTo(1);
        assertThat(result.measure("apps.nvmeof-host.latency.max_s"))
                .isCloseTo(8, within(0.02))
                .isCloseTo(result.measure("nvme.io_stall.max_s"), within(0.001));
    }

    @Test
    void theStalledQueuePairOfAnAppThatDeclaresNothingIsUnfinished() {
        Rig rig = Rig.star();
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b, (peer, step) -> Peer.override(step, QpAttr.RNR_RETRY, 7));
        a.send(1, 64);
        rig.run(SECOND);

        assertThat(rig.count("apps.test.unfinished")).isEqualTo(1);
        assertThat(rig.resultSoFar().measure("apps.test.latency.max_s")).isCloseTo(1, within(0.001));
    }
}
