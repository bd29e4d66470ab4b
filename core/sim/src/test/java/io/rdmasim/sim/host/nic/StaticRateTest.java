package io.rdmasim.sim.host.nic;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.leafSpine;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.portDown;
import static io.rdmasim.sim.rig.Parts.set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpType;
import io.rdmasim.api.Time;
import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.rig.AppPart;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.Perftest;
import io.rdmasim.sim.scenario.app.ReadBwSpec;
import io.rdmasim.sim.scenario.app.WriteBwSpec;
import io.rdmasim.sim.scenario.fault.LinkChange;
import io.rdmasim.sim.wire.LaneSpeed;
import io.rdmasim.sim.wire.LinkRate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A path's rate paces its sender, so that a slow link does not hold up the traffic of healthy hosts. */
class StaticRateTest {
    private static Result withSlowHost(AppPart flow) {
        return Rig.result(
                leafSpine(2, 1, 3),
                set(FabricSettings::rate, LinkRate.of(4, LaneSpeed.EDR)),
                duration(3 * SECOND),
                flow.named("slow").startingAt(2 * SECOND).with(Perftest::bytes, 20_000_000),
                app(WriteBwSpec.class)
                        .named("victim")
                        .on("h2")
                        .to("h4")
                        .startingAt(2001 * MILLISECOND)
                        .with(Perftest::bytes, 10_000_000),
                portDown()
                        .on("h3")
                        .at(10 * MILLISECOND)
                        .lasting(10 * MILLISECOND)
                        .with(LinkChange::rate, LinkRate.of(1, LaneSpeed.EDR)));
    }

    static Stream<AppPart> flows() {
        return Stream.of(
                app(WriteBwSpec.class).on("h1").to("h3"),
                app(ReadBwSpec.class).on("h3").to("h1"));
    }

    /** The passive side learns the rate from the REQ, and paces its READ responses by it. */
    @ParameterizedTest
    @MethodSource("flows")
    void aConnectionToASlowHostLeavesTheRestOfTheLinkToOthers(AppPart flow) {
        Result result = withSlowHost(flow);

        assertThat(gbps(result, "slow")).isBetween(24.0, 25.0);
        assertThat(gbps(result, "victim")).isBetween(72.0, 75.0);
    }

    @Test
    void aQueuePairThatIsJoinedByHandIsNotPaced() {
        Result result =
                withSlowHost(app(WriteBwSpec.class).on("h1").to("h3").with(Perftest::connect, Perftest.Connect.MANUAL));

        assertThat(gbps(result, "victim")).isBetween(24.0, 27.0);
    }

    @Test
    void anAppMayChooseAStaticRate() {
        Rig rig = Rig.star();
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b, (peer, step) -> {
            if (step.mask().contains(QpAttr.AV)) {
                step.path(step.path().withStaticRate(10));
            }
        });
        a.post(a.write(1, b, 0, 100 * Peer.MTU));
        rig.run(MILLISECOND);

        List<Rig.Sent> sent = rig.rcSentBy("h1");
        long bytes = sent.stream()
                .limit(99)
                .mapToLong(each -> each.packet().wireLength())
                .sum();
        assertThat(bytes
                        * 8e-9
                        / Time.toSeconds(sent.get(99).time() - sent.get(0).time()))
                .isCloseTo(10, within(0.01));
        assertThat(a.qp.query().path().staticRate()).isEqualTo(10);
    }

    private static double gbps(Result result, String app) {
        return result.measure("apps." + app + ".bytes_per_s") * 8e-9;
    }
}
