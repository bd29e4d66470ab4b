package io.rdmasim.local;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An adapter takes a path that cannot work, and the mistake shows only as a send that runs out of retries. */
class WrongPathTest {
    @Test
    void aPathToLidZeroIsAcceptedAndLeadsNowhere() {
        Rig rig = Rig.star("");
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b, (peer, step) -> {
            if (peer == a && step.mask().contains(QpAttr.AV)) {
                step.path(AhAttributes.local(1, 0));
            }
        });
        a.post(a.write(1, b, 0, 64));
        rig.run(SECOND);

        assertThat(a.statuses()).containsExactly("1 RETRY_EXC_ERR");
        assertThat(rig.count("packets.dropped.no_route")).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(strings = {"infiniband", "roce"})
    void aPathMtuAboveThePortsLosesOnlyTheLongPackets(String linkLayer) {
        Rig rig = Rig.on("topology: 'star:3', mtu: 1024, link_layer: " + linkLayer, "");
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b, (peer, step) -> Peer.override(step, QpAttr.PATH_MTU, 4096));
        a.post(a.write(1, b, 0, 1024), a.write(2, b, 0, 4096));
        rig.run(SECOND);

        assertThat(a.statuses()).containsExactly("1 SUCCESS", "2 RETRY_EXC_ERR");
        assertThat(rig.count("packets.dropped.too_long")).isEqualTo(7);
        assertThat(rig.failures())
                .isNotEmpty()
                .allSatisfy(failure -> assertThat(failure.cause().root().kind()).isEqualTo("mtu-above-port"));
    }

    @Test
    void softRoceRefusesAPathMtuAboveThePorts() {
        Rig rig = Rig.on("topology: 'star:3', mtu: 1024, link_layer: roce", "machines: [{device: rxe}]");
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);

        VerbsTest.assertFails(Errno.EINVAL, () -> a.connect(b, step -> Peer.override(step, QpAttr.PATH_MTU, 4096)));
    }
}
