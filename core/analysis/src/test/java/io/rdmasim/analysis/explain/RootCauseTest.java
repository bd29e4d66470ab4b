package io.rdmasim.analysis.explain;

import static io.rdmasim.analysis.Analysed.explain;
import static io.rdmasim.analysis.Analysed.report;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.fatTree;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.hosts;
import static io.rdmasim.sim.rig.Parts.linkLayer;
import static io.rdmasim.sim.rig.Parts.loss;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.seed;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static io.rdmasim.sim.rig.Parts.timing;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.fabric.FabricSettings.LinkLayer;
import io.rdmasim.sim.fabric.FabricSettings.Timing;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.AppPart;
import io.rdmasim.sim.rig.FaultPart;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.EchoChannel;
import io.rdmasim.sim.scenario.app.EchoChannel.Transport;
import io.rdmasim.sim.scenario.app.QpSpec;
import io.rdmasim.sim.scenario.app.QpSpec.AckTimeout;
import io.rdmasim.sim.scenario.app.ReconnectSpec;
import io.rdmasim.sim.scenario.fault.CorruptFault;
import io.rdmasim.sim.scenario.fault.DeviceRemoveFault;
import io.rdmasim.sim.scenario.fault.LatencyFault;
import io.rdmasim.sim.scenario.fault.PauseFault;
import io.rdmasim.sim.scenario.fault.RandomPacketFault.Packets;
import io.rdmasim.sim.scenario.fault.SplitFault;
import io.rdmasim.sim.scenario.fault.SwitchDownFault;
import io.rdmasim.sim.wire.PacketKind;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.api.Test;

/** Random faults in a healthy run. The test knows them, and the explainer sees only the events. */
@Tag("slow")
class RootCauseTest {
    private static final Topology TREE = fatTree(4);

    @Property(tries = 300, seed = "1")
    void oneFaultIsTheRootOfEveryFailure(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<FaultPart> faults = List.of(randomFault(random, 0));
        Explanation explanation = explain(TREE, scenario(random, faults.toArray(Part[]::new)));
        Statistics.label("failures")
                .collect(explanation.failures() > 0)
                .coverage(covered -> covered.check(true).percentage(share -> share > 60));
        assertThat(explanation.groups())
                .as(() -> faults + "\n" + report(explanation))
                .allMatch(group -> group.root().fault() == 0);
    }

    /** The two halves share the core and the subnet manager, and nothing else. */
    @Property(tries = 200, seed = "2")
    void withTwoFaultsEachFailureGoesToItsOwn(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<FaultPart> faults = List.of(randomFault(random, 0), randomFault(random, 1));
        Explanation explanation = explain(TREE, scenario(random, faults.toArray(Part[]::new)));
        Statistics.label("both")
                .collect(explanation.groups().size() == 2)
                .coverage(covered -> covered.check(true).percentage(share -> share > 35));
        assertThat(explanation.groups())
                .as(() -> faults + "\n" + report(explanation))
                .allSatisfy(group -> assertThat(group.failures())
                        .allMatch(failure -> group.root().fault()
                                == Integer.parseInt(failure.node().substring(1)) / 8));
    }

    @Test
    void twoFaultsOnOneConnectionAreToldApartByTime() {
        Explanation explanation = explain(
                TREE,
                scenario(
                        new SplittableRandom(1),
                        portDown().on("h4").at(SECOND).lasting(2 * SECOND),
                        restart().on("h4").at(15 * SECOND).lasting(2 * SECOND)));
        assertThat(explanation.groups())
                .hasSize(2)
                .allSatisfy(group -> assertThat(group.failures())
                        .allMatch(failure -> group.root().fault() == (failure.time() < 15 * Time.SECOND ? 0 : 1)));
    }

    @Test
    void aHealthyRunHasNoFailure() {
        assertThat(report(explain(TREE, scenario(new SplittableRandom(1))))).isEqualTo("no failures");
    }

    @Test
    void withoutItsEvidenceAFailureIsUnknownAndNoFaultIsGuessed() {
        Rig rig = Rig.untraced(
                TREE, scenario(new SplittableRandom(1), loss(1).on("h4").at(SECOND)));
        rig.finish();
        Explainer explainer = new Explainer(TREE);
        rig.events().filter(event -> !(event instanceof PacketEvent.Dropped)).forEach(explainer);
        assertThat(explainer.explain(node -> true).groups())
                .extracting(group -> group.root().kind())
                .contains("unknown")
                .doesNotContain("fault");
    }

    @Test
    void aFlapIsToldWithItsPacketItsPlaceAndItsTimes() {
        assertThat(report(explain(
                        star(3),
                        duration(9 * SECOND),
                        server().on("h1"),
                        client().on("h2")
                                .to("h1")
                                .with(ClientSpec::heartbeat, 300 * MILLISECOND)
                                .with(AckTimeout::timeout, 14)
                                .with(QpSpec::retryCnt, 6),
                        portDown().on("h1").at(5 * SECOND).lasting(SECOND))))
                .contains(
                        "status 12, RETRY_EXC_ERR",
                        "was sent 7 times in 470 ms",
                        "dropped at leaf0 port 3 (no_route)",
                        "leaf0:2 to h1:1",
                        "down from 5.000 s by fault 0 (port-down)",
                        "active again 2 s later");
    }

    private static Part scenario(SplittableRandom random, Part... faults) {
        Transport transport = oneOf(random, Transport.RC, Transport.RC, Transport.SDP, Transport.RSOCKET);
        AppPart client = client().startingAt(100 * MILLISECOND)
                .with(EchoChannel::transport, transport)
                .with(ClientSpec::connections, 2)
                .with(ClientSpec::heartbeat, 300 * MILLISECOND)
                .with(ClientSpec::echoTimeout, oneOf(random, 700 * MILLISECOND, 5 * SECOND))
                .with(ClientSpec::connectTimeout, oneOf(random, 0L, 800 * MILLISECOND))
                .with(AckTimeout::timeout, 14)
                .with(QpSpec::retryCnt, oneOf(random, 0, 3, 6))
                .with(ReconnectSpec::delay, 300 * MILLISECOND)
                .with(ReconnectSpec::jitter, 0.5);
        return all(
                seed(random.nextInt(1000)),
                duration(25 * SECOND),
                linkLayer(oneOf(random, LinkLayer.INFINIBAND, LinkLayer.ROCE)),
                timing(oneOf(random, Timing.WIRE, Timing.COARSE)),
                set(FabricSettings::linkTraining, 200 * MILLISECOND),
                machines(device(oneOf(random, DeviceModel.HCA, DeviceModel.RXE))),
                server().on("h4", "h5", "h12", "h13").with(EchoChannel::transport, transport),
                client.named("left").on("h6", "h7").to("h4", "h5"),
                client.named("right").on("h14", "h15").to("h12", "h13"),
                all(faults));
    }

    /** Half 0 is pod 1 of the fat tree, and half 1 is pod 3. */
    private static FaultPart randomFault(SplittableRandom random, int half) {
        String host = "h" + (4 + 8 * half + random.nextInt(4));
        int leafNumber = 2 + 4 * half + random.nextInt(2);
        String leaf = "leaf" + leafNumber;
        int port = 1 + random.nextInt(4);
        UnaryOperator<FaultPart> ofHost = fault -> fault.on(host);
        UnaryOperator<FaultPart> cables =
                oneOf(random, ofHost, ofHost, fault -> fault.on(leaf), fault -> fault.onCable(leaf, port));
        FaultPart what = oneOf(
                random,
                cables.apply(portDown()),
                cables.apply(portDown()),
                restart().on(host),
                crash().on(host),
                fault(PauseFault.class).on(host),
                fault(DeviceRemoveFault.class).on(host),
                fault(SwitchDownFault.class).on(leaf),
                fault(SplitFault.class)
                        .on(hosts(2 * leafNumber, 2 * leafNumber + 1))
                        .on(leaf),
                cables.apply(loss(0.7)),
                cables.apply(fault(CorruptFault.class).with(Packets::rate, 0.7)),
                cables.apply(fault(LatencyFault.class).with(LatencyFault::add, 600 * MILLISECOND)),
                oneOf(random, drop(PacketKind.values()), drop(PacketKind.RC_ACK), drop(PacketKind.RC_SEND))
                        .on(host));
        return what.at((500 + random.nextInt(3000)) * MILLISECOND).lasting((500 + random.nextInt(6000)) * MILLISECOND);
    }

    @SafeVarargs
    private static <T> T oneOf(SplittableRandom random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
