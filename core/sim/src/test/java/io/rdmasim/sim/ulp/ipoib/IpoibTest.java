package io.rdmasim.sim.ulp.ipoib;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.fatTree;
import static io.rdmasim.sim.rig.Keys.DEFAULTS;
import static io.rdmasim.sim.rig.Parts.COLD;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.managers;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.host.IpoibSettings;
import io.rdmasim.sim.rig.Keys;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.ManagerSpec;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.scenario.app.NetperfSpec;
import io.rdmasim.sim.scenario.fault.DeviceRemoveFault;
import io.rdmasim.sim.scenario.fault.DropFault;
import io.rdmasim.sim.scenario.fault.SmRestartFault;
import io.rdmasim.sim.scenario.fault.SplitFault;
import io.rdmasim.sim.wire.LaneSpeed;
import io.rdmasim.sim.wire.LinkRate;
import io.rdmasim.sim.wire.PacketKind;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class IpoibTest {
    private static Rig run(IpoibSettings.Mode mode, Part... faults) {
        Rig rig = new Rig(
                Generators.star(3, 2),
                set(FabricSettings::rate, LinkRate.of(1, LaneSpeed.SDR)),
                set(FabricSettings::linkTraining, 10 * MILLISECOND),
                duration(3 * SECOND),
                managers("h2"),
                machines(set(IpoibSettings::mode, IpoibSettings.Mode.CONNECTED)),
                machines(set(IpoibSettings::mode, mode), "h0"),
                app(NetperfSpec.class)
                        .on("h1")
                        .to("h0")
                        .startingAt(MILLISECOND)
                        .with(NetperfSpec::length, 100 * MILLISECOND)
                        .with(NetperfSpec::interval, 20 * MILLISECOND),
                all(faults));
        rig.finish();
        return rig;
    }

    private static double throughput(Rig rig) {
        List<String> lines = rig.output("h1");
        return Double.parseDouble(lines.get(lines.size() - 1).replaceAll(".* ", ""));
    }

    @ParameterizedTest
    @CsvSource({"DATAGRAM, 0", "CONNECTED, 2"})
    void aStreamFillsTheLinkAndUsesConnectionsOnlyIfBothEndsCan(IpoibSettings.Mode mode, int connections) {
        Rig rig = run(mode);
        assertThat(throughput(rig)).isBetween(1900.0, 2000.0);
        assertThat(rig.output("h1"))
                .filteredOn(line -> line.matches("Interim result: [\\d. ]{7} 10\\^6bits/s over 0.02 seconds"))
                .hasSize(4);
        assertThat(rig.count("ipoib.connections")).isEqualTo(connections);
        assertThat(rig.count("tcp.retransmits")).isZero();
    }

    static Stream<Arguments> mtus() {
        return Stream.of(
                Arguments.of(4096, DEFAULTS, 2044),
                Arguments.of(4096, set(ManagerSpec::broadcastMtu, 4096), 4092),
                Arguments.of(1024, DEFAULTS, 1020));
    }

    @ParameterizedTest
    @MethodSource("mtus")
    void datagramsHaveTheBroadcastGroupsMtu(int portMtu, Keys sm, int ipBytes) {
        Rig rig = Rig.on(
                star(3),
                set(FabricSettings::rate, Units.rate("0.1Gbps")),
                set(FabricSettings::mtu, portMtu),
                sm(sm),
                app(NetperfSpec.class)
                        .on("h1")
                        .to("h2")
                        .startingAt(100 * MILLISECOND)
                        .with(NetperfSpec::length, 1100 * MILLISECOND)
                        .with(NetperfSpec::interval, 0));
        rig.runUntil(1200 * MILLISECOND);
        assertThat(longestIpPacket(rig, 0)).isEqualTo(ipBytes);
    }

    @Test
    void aStreamFollowsANewManagersSmallerMtu() {
        Rig rig = Rig.on(
                star(3),
                set(FabricSettings::rate, Units.rate("0.1Gbps")),
                sm(set(ManagerSpec::broadcastMtu, 4096)),
                machines(set(IpoibSettings::mode, IpoibSettings.Mode.DATAGRAM)),
                app(NetperfSpec.class).on("h1").to("h2").startingAt(10 * MILLISECOND),
                fault(SmRestartFault.class)
                        .on("h0")
                        .at(100 * MILLISECOND)
                        .lasting(10 * MILLISECOND)
                        .changingManagers(set(ManagerSpec::broadcastMtu, 1024)));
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
        Rig rig = run(
                IpoibSettings.Mode.DATAGRAM,
                drop(PacketKind.values()).on("h1").at(20 * MILLISECOND).with(DropFault::count, 2));
        assertThat(rig.count("tcp.retransmits")).isEqualTo(2);
        assertThat(throughput(rig)).isGreaterThan(1900);
    }

    @Test
    void theTimeoutDoubles() {
        Rig rig = run(
                IpoibSettings.Mode.DATAGRAM,
                drop(PacketKind.values()).on("h0").at(20 * MILLISECOND).lasting(2 * SECOND));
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
    @CsvSource({"DATAGRAM, 1", "DATAGRAM, 2", "CONNECTED, 1", "CONNECTED, 2"})
    void theBondMovesToTheSecondPortOfEitherEnd(IpoibSettings.Mode mode, int switchPort) {
        Rig rig = run(mode, portDown().onCable("leaf0", switchPort).at(20 * MILLISECOND));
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
        assertThat(run(
                                IpoibSettings.Mode.CONNECTED,
                                restart().on("h0").at(20 * MILLISECOND).lasting(MILLISECOND))
                        .output("h1"))
                .endsWith("netperf: data send error: Connection reset by peer");
    }

    @Test
    void theInterfacesComeBackWithTheAdapter() {
        assertThat(throughput(run(
                        IpoibSettings.Mode.CONNECTED,
                        fault(DeviceRemoveFault.class)
                                .on("h1")
                                .at(20 * MILLISECOND)
                                .lasting(50 * MILLISECOND))))
                .isPositive();
    }

    @Test
    void hostsThatWereCutOffAreToldToJoinTheGroupAgain() {
        Result result = Rig.result(
                fatTree(4),
                duration(8 * SECOND),
                machines(set(IpoibSettings::mode, IpoibSettings.Mode.DATAGRAM)),
                server().on("h1"),
                client().on("h5").to("h1").startingAt(5 * SECOND),
                fault(SplitFault.class)
                        .on(hosts(4, 7))
                        .on("leaf2", "leaf3", "spine2", "spine3", "core1", "core3")
                        .at(SECOND)
                        .lasting(SECOND));
        assertThat(result.count("connections.up")).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"0, 15, 1", "1, 1, 0"})
    void rdmaCmFindsOnlyPeersThatAnswerArp(int firstWithIpoib, int lastWithIpoib, int up) {
        Result result = Rig.result(
                fatTree(4),
                COLD,
                duration(5 * SECOND),
                machines(set(IpoibSettings::mode, IpoibSettings.Mode.DATAGRAM), hosts(firstWithIpoib, lastWithIpoib)),
                server().on("h9"),
                client().on("h1").to("h9"));
        assertThat(result.count("connections.up")).isEqualTo(up);
        assertThat(result.count("cm.req")).isEqualTo(up);
    }
}
