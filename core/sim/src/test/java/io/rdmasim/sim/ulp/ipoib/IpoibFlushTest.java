package io.rdmasim.sim.ulp.ipoib;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.managers;
import static io.rdmasim.sim.rig.Parts.partition;
import static io.rdmasim.sim.rig.Parts.partitions;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.sm;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.host.IpoibSettings;
import io.rdmasim.sim.rig.FaultPart;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.Units;
import io.rdmasim.sim.scenario.app.NetperfSpec;
import io.rdmasim.sim.scenario.fault.SmRestartFault;
import io.rdmasim.sim.subnet.SmSettings.Timers;
import io.rdmasim.sim.wire.PacketKind;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What each event of a port does to an IPoIB interface that is busy. */
class IpoibFlushTest {
    private static final FaultPart RESTART =
            fault(SmRestartFault.class).on("h0").at(100 * MILLISECOND).lasting(10 * MILLISECOND);

    private static Rig stream(IpoibSettings.Mode mode, Part... faults) {
        return Rig.on(
                Generators.star(4, 2),
                set(FabricSettings::rate, Units.rate("1Gbps")),
                managers("h0", "h3"),
                sm(set(Timers::pollInterval, 20 * MILLISECOND)
                        .and(Timers::pollRetries, 2)
                        .and(Timers::smpTimeout, MILLISECOND)),
                machines(set(IpoibSettings::mode, mode), "h1", "h2"),
                app(NetperfSpec.class)
                        .on("h1")
                        .to("h2")
                        .startingAt(10 * MILLISECOND)
                        .with(NetperfSpec::length, 500 * MILLISECOND)
                        .with(NetperfSpec::interval, 50 * MILLISECOND),
                all(faults));
    }

    private static long sentAfterFault(Rig rig, PacketKind kind) {
        return rig.sent().stream()
                .filter(sent -> sent.host().equals("h1") && sent.time() > 100 * MILLISECOND)
                .filter(sent -> PacketKind.of(sent.packet()) == kind)
                .count();
    }

    static Stream<FaultPart> reregistrations() {
        return Stream.of(
                RESTART,
                crash().on("h0").at(100 * MILLISECOND),
                RESTART.changingManagers(partitions(partition(0x7fff, 0, hosts(0, 3)), partition(5, 0, hosts(0, 3)))));
    }

    /** These bring CLIENT_REREGISTER alone, after SM_CHANGE, and after PKEY_CHANGE. */
    @ParameterizedTest
    @MethodSource("reregistrations")
    void aReregistrationKeepsTheCarrierAndTheConnections(FaultPart fault) {
        Rig rig = stream(IpoibSettings.Mode.CONNECTED, fault);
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
        Rig rig = stream(IpoibSettings.Mode.DATAGRAM, RESTART);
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
        Rig rig = stream(
                IpoibSettings.Mode.CONNECTED,
                RESTART,
                fault(SmRestartFault.class).on("h0").at(150 * MILLISECOND).lasting(10 * MILLISECOND));
        rig.runUntil(90 * MILLISECOND);
        rig.inject(drop(PacketKind.SA_MULTICAST).on("h1").lasting(50 * MILLISECOND));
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
        Rig rig =
                stream(IpoibSettings.Mode.CONNECTED, portDown().onCable("h1", 1).at(100 * MILLISECOND));
        rig.runUntil(101 * MILLISECOND);
        assertThat(rig.count("ipoib.failovers")).isEqualTo(1);
        assertThat(rig.kernelLog("h1")).anyMatch(line -> line.startsWith("ib0: Reap connection"));
    }
}
