package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.Errno;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.fabric.Addresses;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On RoCE, a path to an address that nobody answers for fails where it is set, and not at the first send. */
class NeighbourLookupTest {
    @ParameterizedTest
    @CsvSource({"hca, RC, 10.0.0.200", "rxe, RC, 10.0.0.200", "hca, UD, 10.0.0.200", "hca, RC, fd00::c8"})
    void theCallFailsWithEtimedoutAndExplainNamesTheLookUp(String device, QpType type, String address) {
        Rig rig = Rig.on(
                "topology: 'star:3', link_layer: roce, ip: ipv" + (address.contains(":") ? 6 : 4),
                "machines: [{device: " + device + "}]");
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
        assertThat(rig.failures()).singleElement().satisfies(failure -> {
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
}
