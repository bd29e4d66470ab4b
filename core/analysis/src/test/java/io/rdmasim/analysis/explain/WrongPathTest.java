package io.rdmasim.analysis.explain;

import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.linkLayer;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.Analysed;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.fabric.FabricSettings.LinkLayer;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An adapter takes a path that cannot work, and the mistake shows only as a send that runs out of retries. */
class WrongPathTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 999})
    void aPathToALidThatNoPortHasIsAcceptedAndLeadsNowhere(int lid) {
        Rig rig = Rig.star();
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b, (peer, step) -> {
            if (peer == a && step.mask().contains(QpAttr.AV)) {
                step.path(AhAttributes.local(1, lid));
            }
        });
        a.post(a.write(1, b, 0, 64));
        rig.run(SECOND);

        assertThat(a.statuses()).containsExactly("1 RETRY_EXC_ERR");
        assertThat(rig.count("packets.dropped.no_route")).isEqualTo(7);
        assertRoot(rig, "no port has LID " + lid);
    }

    private static void assertRoot(Rig rig, String title) {
        assertThat(Analysed.failures(rig))
                .map(failure -> failure.cause().root().title())
                .containsOnly(title);
    }

    @ParameterizedTest
    @EnumSource(LinkLayer.class)
    void aPathMtuAboveThePortsLosesOnlyTheLongPackets(LinkLayer layer) {
        Rig rig = Rig.on(star(3), set(FabricSettings::mtu, 1024), linkLayer(layer));
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b, (peer, step) -> Peer.override(step, QpAttr.PATH_MTU, 4096));
        a.post(a.write(1, b, 0, 1024), a.write(2, b, 0, 4096));
        rig.run(SECOND);

        assertThat(a.statuses()).containsExactly("1 SUCCESS", "2 RETRY_EXC_ERR");
        assertThat(rig.count("packets.dropped.too_long")).isEqualTo(7);
        assertThat(Analysed.failures(rig))
                .isNotEmpty()
                .allSatisfy(failure -> assertThat(failure.cause().root().kind()).isEqualTo("mtu-above-port"));
    }
}
