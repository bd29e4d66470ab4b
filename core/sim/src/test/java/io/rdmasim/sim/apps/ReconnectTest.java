package io.rdmasim.sim.apps;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.sim.event.AppEvent;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.rig.FaultPart;
import io.rdmasim.sim.rig.Keys;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.QpSpec;
import io.rdmasim.sim.scenario.app.QpSpec.AckTimeout;
import io.rdmasim.sim.scenario.app.ReconnectSpec;
import io.rdmasim.sim.scenario.fault.DeviceRemoveFault;
import io.rdmasim.sim.scenario.fault.DropFault;
import io.rdmasim.sim.scenario.fault.LatencyFault;
import io.rdmasim.sim.scenario.fault.PortUpFault;
import io.rdmasim.sim.scenario.fault.Targets.Order;
import io.rdmasim.sim.wire.PacketKind;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two clients with two connections each to one server, under each kind of fault. */
class ReconnectTest {
    private static Rig rig(Keys client, Part... faults) {
        return new Rig(
                star(4),
                duration(30 * SECOND),
                server().on("h1"),
                client().on("h2", "h3")
                        .to("h1")
                        .startingAt(10 * MILLISECOND)
                        .with(ClientSpec::connections, 2)
                        .with(AckTimeout::timeout, 14)
                        .with(QpSpec::retryCnt, 6)
                        .with(client),
                all(faults));
    }

    private static Result run(Keys client, Part... faults) {
        Result result = rig(client, faults).finish();
        assertThat(result.count("packets.sent"))
                .as("every packet is accounted for")
                .isEqualTo(result.count("packets.delivered") + result.count("packets.dropped"));
        assertThat(result.count("apps.client.corrupt")).isZero();
        return result;
    }

    /** The counts of connections: up, half-open, lost, failed, unrecovered. */
    private static List<Long> connections(Result result) {
        return Stream.of("up", "half_open", "lost", "failed", "unrecovered")
                .map(name -> result.count("connections." + name))
                .toList();
    }

    @Test
    void eachConnectionProvesItselfWithOneEcho() {
        Result result = run(set(ClientSpec::heartbeat, 0));
        assertThat(connections(result)).containsExactly(4L, 0L, 0L, 0L, 0L);
        assertThat(result.metrics())
                .containsEntry("apps.client.ops", 4L)
                .containsEntry("bytes.delivered", 4L * 2 * 64)
                .containsEntry("cm.req", 4L);
    }

    @Test
    void aRestartIsAnnouncedAndClientsBackOffUntilTheServerListens() {
        Result result = run(
                set(ReconnectSpec::delay, SECOND).and(ReconnectSpec::backoff, 2),
                restart().on("h1").at(5 * SECOND).lasting(4 * SECOND));
        assertThat(connections(result)).containsExactly(4L, 0L, 4L, 8L, 0L);
        assertThat(result.metrics()).containsEntry("cm.dreq", 4L).containsEntry("cm.rej.8", 8L);
        assertThat(result.measure("recovery.max_s")).as("1 s + 2 s + 4 s").isBetween(7.0, 7.01);
    }

    @Test
    void aClientsOwnRestartCountsAsALoss() {
        Result result = run(
                set(ClientSpec::heartbeat, 0), restart().on("h2").at(5 * SECOND).lasting(2 * SECOND));
        assertThat(connections(result)).containsExactly(4L, 0L, 2L, 0L, 0L);
        assertThat(result.measure("recovery.p50_s")).isBetween(2.0, 2.01);
    }

    @Test
    void aConnectionNeverReplacedCountsAtItsAge() {
        Result result = run(
                set(ReconnectSpec::attempts, 2),
                restart().on("h1").at(5 * SECOND).lasting(10 * SECOND));
        assertThat(connections(result)).containsExactly(0L, 0L, 4L, 8L, 4L);
        assertThat(result.measure("recovery.max_s")).isBetween(24.99, 25.0);
    }

    @Test
    void aCrashIsSilentAndOnlyAHeartbeatFindsIt() {
        FaultPart crash = crash().on("h1").at(5 * SECOND).lasting(2 * SECOND);
        Result unaware = run(set(ClientSpec::heartbeat, 0), crash);
        assertThat(connections(unaware)).containsExactly(0L, 4L, 0L, 0L, 4L);
        assertThat(unaware.count("cm.dreq")).isZero();
        assertThat(run(set(ClientSpec::heartbeat, SECOND), crash).metrics())
                .containsEntry("connections.up", 4L)
                .containsEntry("wc.RETRY_EXC_ERR", 4L);
    }

    @Test
    void aFlapIsHarmlessWithoutTrafficAndFatalWithIt() {
        FaultPart flap = portDown().on("h2").at(5 * SECOND).lasting(SECOND);
        assertThat(connections(run(set(ClientSpec::heartbeat, 0), flap))).containsExactly(4L, 0L, 0L, 0L, 0L);
        Result busy = run(set(ClientSpec::heartbeat, 100 * MILLISECOND), flap);
        assertThat(busy.metrics())
                .containsEntry("wc.RETRY_EXC_ERR", 2L)
                .containsEntry("connections.up", 4L)
                .containsEntry("connections.half_open", 0L);
    }

    @Test
    void retriesOutlastAShortOutage() {
        Result result = run(
                set(ClientSpec::heartbeat, 100 * MILLISECOND),
                loss(1).on("h2").at(5 * SECOND).lasting(400 * MILLISECOND));
        assertThat(connections(result)).containsExactly(4L, 0L, 0L, 0L, 0L);
        assertThat(result.count("rc.timeouts")).isPositive();
    }

    @ParameterizedTest
    @ValueSource(strings = {"h1", "h2"})
    void connectionsComeBackWithARemovedDevice(String host) {
        Result result = run(
                set(ClientSpec::heartbeat, SECOND),
                fault(DeviceRemoveFault.class).on(host).at(5 * SECOND).lasting(3 * SECOND));
        assertThat(result.metrics())
                .containsEntry("connections.up", 4L)
                .containsEntry("connections.half_open", 0L)
                .containsEntry("connections.lost", host.equals("h1") ? 4L : 2L);
    }

    @Test
    void aPortStaysDownUntilPortUp() {
        FaultPart down = portDown().on("h2").at(5 * SECOND);
        assertThat(run(set(ClientSpec::heartbeat, SECOND), down).count("connections.up"))
                .isEqualTo(2);
        assertThat(run(
                                set(ClientSpec::heartbeat, SECOND),
                                down,
                                fault(PortUpFault.class).on("h2").at(10 * SECOND))
                        .count("connections.up"))
                .isEqualTo(4);
    }

    @Test
    void overlappingFaultsEndWithTheLastOfThem() {
        Rig rig = rig(
                set(ClientSpec::heartbeat, 0),
                portDown().on("h2").at(SECOND).lasting(5 * SECOND),
                crash().on("h2").at(2 * SECOND).lasting(SECOND),
                restart().on("h2").at(2 * SECOND).lasting(8 * SECOND));
        rig.finish();
        assertThat(rig.events("h2", FabricEvent.PortStateChanged.class))
                .map(event -> event.time() / SECOND)
                .containsExactly(1L, 7L, 7L, 7L);
        assertThat(rig.events("h2", AppEvent.Start.class))
                .map(event -> event.time() / SECOND)
                .containsExactly(0L, 10L);
    }

    @Test
    void aPacketOnTheCableIsLostWithIt() {
        Result result = Rig.result(
                star(3),
                set(FabricSettings::linkTraining, 0),
                duration(SECOND),
                client().on("h1").to("h2").with(ReconnectSpec::attempts, 0),
                fault(LatencyFault.class).on("h1").lasting(10 * MILLISECOND).with(LatencyFault::add, 50 * MILLISECOND),
                portDown().on("h1").at(20 * MILLISECOND).lasting(0));
        assertThat(result.metrics())
                .containsEntry("packets.dropped.link_down", 1L)
                .containsEntry("sa.queries", 1L);
    }

    @Test
    void latencyIsAddedBothWaysAndJitterKeepsOrder() {
        Result result = run(
                set(ClientSpec::heartbeat, 100 * MILLISECOND),
                fault(LatencyFault.class)
                        .on("h1")
                        .at(5 * SECOND)
                        .lasting(2 * SECOND)
                        .with(LatencyFault::add, 5 * MILLISECOND)
                        .with(LatencyFault::jitter, MILLISECOND));
        assertThat(result.measure("apps.client.latency.max_s")).isBetween(0.011, 0.0122);
        assertThat(result.measure("apps.client.latency.p50_s")).isLessThan(0.0002);
        assertThat(result.count("rc.sequence_naks")).isZero();
    }

    @Test
    void latenciesBeyondTheEndOfTimeOnlyHoldPacketsBack() {
        Result result = rig(
                        set(ClientSpec::heartbeat, 0),
                        fault(LatencyFault.class)
                                .on("h2")
                                .repeated(8, MILLISECOND)
                                .with(LatencyFault::add, 20 * 86_400 * SECOND))
                .finish();
        assertThat(result.metrics()).containsEntry("connections.up", 2L).containsEntry("packets.dropped", 0L);
    }

    @Test
    void aDropTakesItsCountAndConnectTimeoutCutsTheWaitShort() {
        FaultPart drop = drop(PacketKind.CM_REP).on("h1").with(DropFault::count, 2);
        assertThat(run(set(ClientSpec::heartbeat, 0), drop).metrics())
                .containsEntry("packets.dropped.filter", 2L)
                .containsEntry("cm.rep", 6L)
                .containsEntry("connections.failed", 0L);
        assertThat(run(set(ClientSpec::connectTimeout, SECOND), drop).metrics())
                .containsEntry("cm.rej.4", 2L)
                .containsEntry("connections.failed", 2L)
                .containsEntry("connections.up", 4L);
    }

    @Test
    void aServerThatDiesBetweenItsAckAndItsEchoIsNoticed() {
        Result result = run(
                set(ClientSpec::echoTimeout, 3 * SECOND),
                drop(PacketKind.RC_SEND).on("h1").lasting(SECOND),
                crash().on("h1").at(SECOND).lasting(SECOND));
        assertThat(result.metrics()).containsEntry("connections.up", 4L).containsEntry("wc.RETRY_EXC_ERR", 0L);
        assertThat(result.count("connections.failed")).isGreaterThanOrEqualTo(4);
    }

    @Test
    void aRepeatedFaultPicksItsTargetsAnew() {
        Rig rig = rig(
                set(ClientSpec::heartbeat, 0),
                restart()
                        .on("h2", "h3")
                        .at(SECOND)
                        .lasting(100 * MILLISECOND)
                        .repeated(20, SECOND)
                        .with(Order::pick, 1));
        assertThat(rig.finish().count("connections.lost")).isEqualTo(40);
        assertThat(rig.events("h2", AppEvent.Exit.class).size()).isBetween(3, 17);
    }

    @Test
    void aHostReachesItselfWithoutTheFabric() {
        Rig rig = new Rig(
                star(2),
                duration(SECOND),
                server().on("h0"),
                client().on("h0").to("h0").startingAt(MILLISECOND));
        assertThat(rig.finish().count("connections.up")).isEqualTo(1);
        assertThat(rig.sent()).isEmpty();
    }

    @Test
    void fanoutSpreadsClientsEvenly() {
        Rig rig = new Rig(
                star(9),
                duration(SECOND),
                server().on(hosts(0, 2)),
                client().on(hosts(3, 8)).to(hosts(0, 2)).startingAt(MILLISECOND).with(ClientSpec::fanout, 2));
        assertThat(rig.finish().count("connections.up")).isEqualTo(12);
        assertThat(rig.cmExchange().stream()
                        .filter(message -> message.endsWith("REP"))
                        .collect(Collectors.groupingBy(message -> message, Collectors.counting()))
                        .values())
                .containsExactly(4L, 4L, 4L);
    }
}
