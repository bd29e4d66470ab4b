package io.rdmasim.sim.fabric.ethernet;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.rig.Errnos.assertFails;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.hostLatency;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.Device;
import io.rdmasim.api.Errno;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.fabric.RoceSettings;
import io.rdmasim.sim.fabric.RoceSettings.FlowControl;
import io.rdmasim.sim.fabric.RoceSettings.IpVersion;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.Keys;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.Perftest;
import io.rdmasim.sim.scenario.app.QpSpec;
import io.rdmasim.sim.scenario.app.QpSpec.AckTimeout;
import io.rdmasim.sim.scenario.app.WriteBwSpec;
import io.rdmasim.sim.scenario.fault.DropFault;
import io.rdmasim.sim.wire.PacketKind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoceTest {
    private static final Topology TWO_LEAVES = leafSpine(2, 4, 8);

    private static Result incast(Keys flowControl) {
        return Rig.result(
                TWO_LEAVES,
                ON_ROCE,
                set(RoceSettings::bufferBytes, 64 << 10),
                flowControl,
                duration(5 * SECOND),
                app(WriteBwSpec.class)
                        .on("h1", "h2", "h3", "h4", "h8", "h9", "h10", "h11")
                        .to("h0")
                        .startingAt(MILLISECOND)
                        .with(Perftest::bytes, 4_000_000)
                        .with(AckTimeout::timeout, 10));
    }

    @Test
    void pfcSharesAPortWithoutLossAndKeepsQueuesShort() {
        Result result = incast(set(RoceSettings::flowControl, FlowControl.PFC));
        assertThat(result.metrics())
                .containsEntry("packets.dropped", 0L)
                .containsEntry("apps.write-bw.verified_bytes", 32_000_000L);
        assertThat(result.count("pfc.pauses")).isPositive();
        assertThat(result.count("buffer.max_bytes"))
                .as("eight inputs, each with its buffer and headroom")
                .isBetween(65_536L, 8 * 90_000L);
        assertThat(result.measure("apps.write-bw.bytes_per_s") * 8).isBetween(90e9, 100e9);
    }

    @Test
    void withoutItAFullQueueDropsAndTheTransportRecovers() {
        Result result = incast(set(RoceSettings::flowControl, FlowControl.NONE));
        assertThat(result.count("packets.dropped.buffer_full")).isPositive().isEqualTo(result.count("packets.dropped"));
        assertThat(result.count("buffer.max_bytes")).isBetween(60_000L, 70_000L);
        assertThat(result.metrics()).containsEntry("pfc.pauses", 0L).containsEntry("apps.write-bw.corrupt", 0L);
        assertThat(result.count("apps.write-bw.verified_bytes")).isEqualTo(32_000_000);
    }

    /** h8 to h1 shares no host with the incast, only the one cable between the leaves. It starts once all have connected. */
    @Test
    void aPauseHoldsUpFlowsThatHaveNoPartInTheCongestion() {

        double sharing = victimsRate("h9");
        assertThat(victimsRate("h9", "h2", "h3", "h4", "h5", "h6", "h7")).isLessThan(sharing / 2);
    }

    private static double victimsRate(String... incast) {
        return Rig.result(
                        leafSpine(2, 1, 8),
                        ON_ROCE,
                        duration(SECOND),
                        app(WriteBwSpec.class)
                                .named("victim")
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
                .measure("apps.victim.bytes_per_s");
    }

    @Test
    void longCablesAreFilledAndLoseNothing() {
        Result result = Rig.result(
                star(3),
                ON_ROCE,
                hostLatency(50 * MICROSECOND),
                duration(SECOND),
                app(WriteBwSpec.class)
                        .on("h1", "h2")
                        .to("h0")
                        .startingAt(MILLISECOND)
                        .with(Perftest::bytes, 30_000_000)
                        .with(Perftest::txDepth, 512));
        assertThat(result.count("pfc.pauses")).isPositive();
        assertThat(result.count("packets.dropped")).isZero();
        assertThat(result.measure("apps.write-bw.bytes_per_s") * 8).isGreaterThan(88e9);
    }

    /** Each spine is made to lose everything in turn, and which of 32 flows notice shows where they go. */
    @Test
    void ecmpSpreadsFlowsAndKeepsEachOnOneRoute() {
        Rig rig = Rig.on(TWO_LEAVES, ON_ROCE);
        Peer a = new Peer(rig, "h0", QpType.UD);
        Peer b = new Peer(rig, "h8", QpType.UD);
        Peer.connect(a, b);
        List<Peer> senders =
                Stream.generate(() -> new Peer(rig, "h0", QpType.UD)).limit(32).toList();
        senders.forEach(sender -> sender.connect(b, step -> {}));
        Runnable sendAll = () -> {
            senders.forEach(sender ->
                    sender.post(SendRequest.datagram(1, sender.pd.createAh(a.pathTo(b)), b.qp.number(), Peer.QKEY)));
            rig.run(MILLISECOND);
        };
        sendAll.run();
        List<Long> lost = new ArrayList<>();
        for (int spine = 0; spine < 4; spine++) {
            long before = rig.count("packets.dropped.loss");
            rig.inject(loss(1).on("spine" + spine).lasting(500 * MICROSECOND));
            sendAll.run();
            lost.add(rig.count("packets.dropped.loss") - before);
        }
        assertThat(lost).allMatch(flows -> flows >= 3 && flows <= 14);
        assertThat(lost.stream().mapToLong(flows -> flows).sum()).isEqualTo(32);
    }

    /** The far leaf cannot see that a spine has lost its cable to the near one, so it sends into the hole until it reconverges. */
    @ParameterizedTest
    @CsvSource({"50, false", "2000, true"})
    void aFailureFurtherOffDropsPacketsUntilTheRoutesChange(int reconvergenceMs, boolean outlastsRetries) {
        Result result = Rig.result(
                TWO_LEAVES,
                ON_ROCE,
                set(RoceSettings::reconvergence, reconvergenceMs * MILLISECOND),
                duration(10 * SECOND),
                server().on("h0"),
                client().on(hosts(8, 15))
                        .to("h0")
                        .startingAt(MILLISECOND)
                        .with(ClientSpec::connections, 4)
                        .with(ClientSpec::heartbeat, 10 * MILLISECOND)
                        .with(AckTimeout::timeout, 14)
                        .with(QpSpec::retryCnt, 6),
                portDown().onCable("leaf0", 9).at(SECOND));
        assertThat(result.count("packets.dropped.no_route")).isPositive();
        assertThat(result.count("routing.updates")).isEqualTo(6);
        assertThat(result.count("connections.lost") > 0).isEqualTo(outlastsRetries);
        assertThat(result.count("connections.up")).isEqualTo(32);
    }

    @Test
    void aLeafThatWasCutOffLearnsWhatItMissed() {
        Rig rig = Rig.on(
                leafSpine(3, 2, 1),
                ON_ROCE,
                server().on("h0"),
                client().on("h2").to("h0").startingAt(5 * SECOND).with(ClientSpec::connections, 16),
                portDown().onCable("leaf2", 2).onCable("leaf2", 3).at(SECOND).lasting(2 * SECOND),
                portDown().onCable("leaf0", 2).at(2 * SECOND));
        rig.run(6 * SECOND);
        assertThat(rig.resultSoFar().metrics())
                .containsEntry("connections.up", 16L)
                .containsEntry("packets.dropped", 0L);
    }

    @Test
    void hardwareHasBothVersionsForEachAddress() {
        Device device = Rig.on(TWO_LEAVES, ON_ROCE, set(RoceSettings::ip, IpVersion.IPV6))
                .process("h1")
                .device();
        assertThat(device.gids(1))
                .map(entry -> entry.type() + " " + entry.gid())
                .containsExactly(
                        "ROCE_V1 fe80::ff:fe00:2",
                        "ROCE_V2 fe80::ff:fe00:2",
                        "ROCE_V1 ::ffff:10.0.0.2",
                        "ROCE_V2 ::ffff:10.0.0.2",
                        "ROCE_V1 fd00::2",
                        "ROCE_V2 fd00::2");
        assertThat(device.defaultGidIndex()).isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource({
        "h1, 0, 0, 64, ''",
        "h1, 1, 1, 1, ''",
        "h1, 2, 2, 64, ''",
        "h8, 3, 3, 2, hop_limit",
        "h8, 3, 3, 3, ''",
        "h8, 5, 5, 64, ''",
        "h8, 1, 1, 64, no_neighbour",
        "h8, 2, 2, 64, not_routable",
        "h1, 2, 3, 64, qp_state"
    })
    void whichGidsReachWhichHosts(String host, int ownIndex, int otherIndex, int hopLimit, String drop) {
        Rig rig = Rig.on(TWO_LEAVES, ON_ROCE, set(RoceSettings::ip, IpVersion.IPV6));
        Peer a = new Peer(rig, "h0", QpType.RC);
        Peer b = new Peer(rig, host, QpType.RC);
        Peer.connect(a, b, (peer, step) -> {
            if (step.mask().contains(QpAttr.AV)) {
                step.path((peer == a ? a.pathTo(b, ownIndex, otherIndex) : b.pathTo(a, otherIndex, ownIndex))
                        .withHopLimit(hopLimit));
            }
        });
        a.post(a.write(1, b, 0, 3000));
        rig.run(5 * SECOND);
        assertThat(a.statuses()).containsExactly(drop.isEmpty() ? "1 SUCCESS" : "1 RETRY_EXC_ERR");
        assertThat(rig.count(drop.isEmpty() ? "packets.dropped" : "packets.dropped." + drop) > 0)
                .isEqualTo(!drop.isEmpty());
    }

    @Test
    void aNeighbourIsAskedForOnceASecondAndForgottenWhenItStopsAnswering() {
        Rig rig = Rig.on(
                TWO_LEAVES,
                ON_ROCE,
                drop(PacketKind.ARP).on("h0").with(DropFault::count, 2),
                crash().on("h8").at(10 * SECOND));
        List<String> outcomes = new ArrayList<>();
        AppContext process = rig.process("h0");
        for (int second : List.of(0, 20, 40, 50)) {
            rig.runUntil(Math.max(rig.now(), second * SECOND));
            process.createId(event -> outcomes.add(event.type() + " " + process.now() / SECOND))
                    .resolveAddr("10.0.0.9", 1, 5 * SECOND);
        }
        rig.run(10 * SECOND);
        assertThat(outcomes)
                .containsExactly("ADDR_RESOLVED 2", "ADDR_RESOLVED 20", "ADDR_RESOLVED 40", "ADDR_ERROR 55");
    }

    /** A flap empties the neighbour cache, and after 30 s an entry must be confirmed. Only Soft-RoCE depends on either. */
    @ParameterizedTest
    @CsvSource({"HCA, false, 0", "HCA, true, 0", "RXE, false, 1", "RXE, true, 1"})
    void anAdapterKeepsItsPeersMacWhenArpIsLost(DeviceModel model, boolean flaps, long lost) {
        Result result = Rig.result(
                star(3),
                ON_ROCE,
                duration(80 * SECOND),
                machines(device(model)),
                server().on("h1"),
                client().on("h2")
                        .to("h1")
                        .startingAt(100 * MILLISECOND)
                        .with(ClientSpec::heartbeat, SECOND)
                        .with(QpSpec::retryCnt, 6),
                drop(PacketKind.ARP).on(hosts(0, 2)).at(5 * SECOND),
                portDown().on("h2").at(10 * SECOND).lasting(SECOND).repeated(flaps ? 1 : 0, 3600 * SECOND));

        assertThat(result.count("connections.lost")).isEqualTo(lost);
        assertThat(result.count("connections.up")).isEqualTo(1 - lost);
    }

    @Test
    void anAddressNeedsAGidOfTheSourcesFamily() {
        Peer a = new Peer(Rig.on(TWO_LEAVES, ON_ROCE), "h0", QpType.UD);
        assertFails(Errno.EINVAL, () -> a.pd.createAh(AhAttributes.local(1, 1)));
        assertFails(Errno.EINVAL, () -> a.pd.createAh(a.pathTo(a, 0, 3)));
    }

    @Test
    void anIdleFabricCostsNothing() {
        assertThat(Rig.on(TWO_LEAVES, ON_ROCE).isIdle()).isTrue();
    }

    @Test
    void softRoceRefusesAPathMtuAboveThePorts() {
        Rig rig = Rig.on(star(3), set(FabricSettings::mtu, 1024), ON_ROCE, machines(device(DeviceModel.RXE)));
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);

        assertFails(Errno.EINVAL, () -> a.connect(b, step -> Peer.override(step, QpAttr.PATH_MTU, 4096)));
    }
}
