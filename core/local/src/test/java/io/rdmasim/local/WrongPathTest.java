package io.rdmasim.local;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.Errno;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpType;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.Side;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An adapter takes a path that cannot work, and the mistake shows only as a send that runs out of retries. */
class WrongPathTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 999})
    void aPathToALidThatNoPortHasIsAcceptedAndLeadsNowhere(int lid) {
        Rig rig = Rig.star("");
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

    /** 10.0.0.5 would be the switch's, and the last bits of 2001:db8::2 are those of h1's address. */
    @ParameterizedTest
    @CsvSource({
        "link_layer: infiniband, 10.0.0.200",
        "link_layer: roce, 10.0.0.200",
        "link_layer: roce, 10.0.0.5",
        "link_layer: roce, 192.168.1.7",
        "'link_layer: roce, ip: ipv6', fd00::c8",
        "'link_layer: roce, ip: ipv6', 2001:db8::2"
    })
    void anAddressThatNoHostHasIsRecordedAndExplained(String fabric, String address) throws IOException {
        Rig rig = Rig.on("topology: 'star:4', " + fabric, "");
        rig.process("h2").createId(event -> {}).resolveAddr(address, 7000, 2 * SECOND);
        rig.run(5 * SECOND);

        List<RdmaCmEvent.IdError> errors = rig.events("h2", RdmaCmEvent.IdError.class);
        assertThat(ObservationCodec.decode(ObservationCodec.encode(errors, true), 5))
                .containsExactlyElementsOf(errors);
        assertThat(new EventText(rig.topology()).json(errors.get(0))).containsEntry("peer", address);
        assertRoot(rig, "no host has " + address);
    }

    @Test
    void anUnownedAddressThatModel5RecordedAsANodeIsRead() throws IOException {
        Event old = new RdmaCmEvent.IdError(
                1, 0, CmEvent.Type.ADDR_ERROR, -110, new Side(Address.ofNode(199), 0, 0, 0, 0, 0, 0));

        Observation read = ObservationCodec.decode(ObservationCodec.encode(List.of(old), true), 4)
                .get(0);

        assertThat(Address.text(((Event) read).peer())).isEqualTo("10.0.0.200");
    }

    private static void assertRoot(Rig rig, String title) {
        assertThat(rig.failures())
                .map(failure -> failure.cause().root().title())
                .containsOnly(title);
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
