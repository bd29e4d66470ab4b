package io.rdmasim.analysis.explain;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.analysis.Analysed;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.RoceSettings;
import io.rdmasim.sim.fabric.RoceSettings.IpVersion;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.PingpongKeys;
import io.rdmasim.sim.scenario.app.RcPingpongSpec;
import io.rdmasim.sim.wire.PacketKind;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On RoCE, a path to an address that nobody answers for fails where it is set, and not at the first send. */
class NeighbourLookupTest {
    @ParameterizedTest
    @CsvSource({"HCA, RC, 10.0.0.200", "RXE, RC, 10.0.0.200", "HCA, UD, 10.0.0.200", "HCA, RC, fd00::c8"})
    void theCallFailsWithEtimedoutAndExplainNamesTheLookUp(DeviceModel model, QpType type, String address) {
        Rig rig = Rig.on(
                star(3),
                ON_ROCE.and(RoceSettings::ip, address.contains(":") ? IpVersion.IPV6 : IpVersion.IPV4),
                machines(device(model)));
        Peer peer = new Peer(rig, "h2", type);
        AhAttributes path = AhAttributes.global(
                1, 0, Addresses.parse(address), rig.process("h2").device().defaultGidIndex());
        Peer other = new Peer(rig, "h1", type);
        Consumer<QpAttributes> misdirect = step -> {
            if (step.mask().contains(QpAttr.AV)) {
                step.path(path);
            }
        };

        assertThatThrownBy(type == QpType.UD ? () -> peer.pd.createAh(path) : () -> peer.connect(other, misdirect))
                .isInstanceOfSatisfying(
                        RdmaException.class, e -> assertThat(e.errno()).isEqualTo(Errno.ETIMEDOUT));
        rig.run(5 * SECOND);

        assertThat(peer.qp.state()).isEqualTo(type == QpType.UD ? QpState.RESET : QpState.INIT);
        assertThat(rig.count("packets.sent"))
                .as("the three requests for the MAC")
                .isEqualTo(3);
        assertThat(Analysed.failures(rig)).singleElement().satisfies(failure -> {
            assertThat(failure.time()).isBetween(SECOND, SECOND + 2 * MILLISECOND);
            assertThat(failure.cause().chain().map(cause -> cause.words().get()))
                    .satisfiesExactly(
                            first -> assertThat(first)
                                    .contains(
                                            "neighbour look-up by h2 went unanswered",
                                            type == QpType.UD ? "ibv_create_ah" : "ibv_modify_qp"),
                            root -> assertThat(root).isEqualTo("no host has " + address));
        });
    }

    @Test
    void aPeerThatDoesNotAnswerArpFailsThePathAndExplainNamesTheFault() {
        Rig rig = new Rig(
                star(3),
                ON_ROCE,
                duration(4 * SECOND),
                app(RcPingpongSpec.class)
                        .on("h2")
                        .to("h1")
                        .startingAt(2 * SECOND)
                        .with(PingpongKeys::iters, 10),
                drop(PacketKind.ARP).on("h1").at(SECOND));
        assertThat(rig.finish().count("rc.timeouts")).isZero();
        assertThat(Analysed.failures(rig))
                .allMatch(failure -> failure.cause().root().fault() == 0)
                .extracting(Failure::symptom)
                .containsOnly(Failure.Symptom.FAILED_CALL, Failure.Symptom.UNFINISHED);
    }
}
