package io.rdmasim.sim.scenario;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.linkLayer;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.fabric.FabricSettings.LinkLayer;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.Perftest;
import io.rdmasim.sim.scenario.app.QpSpec;
import io.rdmasim.sim.scenario.app.QpSpec.AckTimeout;
import io.rdmasim.sim.scenario.app.WriteBwSpec;
import io.rdmasim.sim.scenario.fault.Direction;
import io.rdmasim.sim.scenario.fault.LinkChange;
import io.rdmasim.sim.scenario.fault.PauseFault;
import io.rdmasim.sim.scenario.fault.RandomPacketFault.Packets;
import io.rdmasim.sim.scenario.fault.Rolling;
import io.rdmasim.sim.scenario.fault.SwitchDownFault;
import io.rdmasim.sim.wire.LaneSpeed;
import io.rdmasim.sim.wire.LinkRate;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FaultTest {
    private static final Part ECHOES = all(
            server().on("h1"),
            client().on("h2")
                    .to("h1")
                    .startingAt(MILLISECOND)
                    .with(ClientSpec::heartbeat, 100 * MILLISECOND)
                    .with(AckTimeout::timeout, 14)
                    .with(QpSpec::retryCnt, 6));

    private static List<Long> seconds(Rig rig, String node, Class<? extends Event> kind) {
        return rig.events(node, kind).stream()
                .map(event -> event.time() / SECOND)
                .toList();
    }

    @Test
    void aPausedServerStillAcknowledgesAndAnswersWhenItGoesOn() {
        Rig rig = Rig.star(
                ECHOES,
                fault(PauseFault.class).on("h1").at(SECOND).lasting(3 * SECOND),
                fault(PauseFault.class).on("h1").at(2 * SECOND).lasting(SECOND));
        rig.run(5 * SECOND);
        assertThat(rig.resultSoFar().measure("apps.client.latency.max_s")).isBetween(2.9, 3.01);
        assertThat(rig.resultSoFar().metrics()).containsEntry("rc.timeouts", 0L).containsEntry("connections.lost", 0L);
    }

    @Test
    void rollingTakesTheTargetsInTurn() {
        Rig rig = Rig.on(
                star(6),
                server().on(hosts(1, 5)),
                restart()
                        .on(hosts(1, 5))
                        .at(SECOND)
                        .lasting(2 * SECOND)
                        .with(Rolling::batch, 2)
                        .with(Rolling::gap, 30 * SECOND));
        rig.run(100 * SECOND);
        assertThat(IntStream.rangeClosed(1, 5).mapToObj(host -> seconds(rig, "h" + host, AppEvent.Exit.class)))
                .containsExactly(List.of(1L), List.of(1L), List.of(33L), List.of(33L), List.of(65L));
    }

    @ParameterizedTest
    @CsvSource({"OUT, leaf0, h1", "IN, h1, leaf0"})
    void aFaultMayActOneWay(Direction direction, String loser, String spared) {
        Rig rig = Rig.star(
                ECHOES, loss(1).on("h1").at(SECOND).lasting(300 * MILLISECOND).with(Packets::direction, direction));
        rig.run(2 * SECOND);
        assertThat(rig.events(loser, PacketEvent.Dropped.class)).isNotEmpty();
        assertThat(rig.events(spared, PacketEvent.Dropped.class)).isEmpty();
        assertThat(rig.count("rc.duplicates") > 0)
                .as("the server had them, and only its answers were lost")
                .isEqualTo(direction == Direction.OUT);
    }

    @ParameterizedTest
    @EnumSource(LinkLayer.class)
    void aLinkComesBackSlower(LinkLayer layer) {
        Rig rig = Rig.on(
                star(3),
                linkLayer(layer),
                machines(device(DeviceModel.HCA)),
                app(WriteBwSpec.class).on("h1").to("h2").startingAt(2 * SECOND).with(Perftest::bytes, 10_000_000),
                portDown()
                        .on("h2")
                        .at(SECOND)
                        .lasting(10 * MILLISECOND)
                        .with(LinkChange::rate, LinkRate.of(1, LaneSpeed.EDR)));
        rig.run(3 * SECOND);
        assertThat(rig.resultSoFar().measure("apps.write-bw.bytes_per_s") * 8).isBetween(24e9, 25e9);
    }

    @ParameterizedTest
    @EnumSource(LinkLayer.class)
    void trafficGoesRoundASwitchThatIsDownAndThroughItOnceItIsBack(LinkLayer layer) {
        Rig rig = Rig.on(
                leafSpine(2, 2, 2),
                linkLayer(layer),
                ECHOES,
                fault(SwitchDownFault.class)
                        .on("spine0", "spine1")
                        .at(SECOND)
                        .lasting(2 * SECOND)
                        .with(Rolling::gap, SECOND));
        rig.runUntil(2 * SECOND);
        assertThat(rig.node("spine0").port(0).lid()).isZero();
        rig.runUntil(10 * SECOND);
        assertThat(rig.resultSoFar().metrics()).containsEntry("connections.lost", 0L);
        assertThat(rig.count("apps.client.ops")).isGreaterThan(90);
        assertThat(rig.resultSoFar().measure("sm.reroute_s"))
                .isBetween(layer == LinkLayer.ROCE ? 0 : 1e-5, layer == LinkLayer.ROCE ? 0 : 0.01);
    }
}
