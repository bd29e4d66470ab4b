package io.rdmasim.local;

import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.CmEvent;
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

/** An address that no host has is stored, printed and explained. */
class UnownedAddressTest {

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
        FileRig rig = FileRig.on("topology: 'star:4', " + fabric, "");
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

    private static void assertRoot(FileRig rig, String title) {
        assertThat(rig.failures())
                .map(failure -> failure.cause().root().title())
                .containsOnly(title);
    }
}
