package io.rdmasim.sim.host.verbs;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.api.AddressHandle;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.GidEntry;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.sim.fabric.RoceSettings;
import io.rdmasim.sim.rig.Parts;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Result;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.ClientSpec;
import io.rdmasim.sim.scenario.app.QpSpec;
import io.rdmasim.sim.scenario.fault.GidChangeFault;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GidChangeTest {

    private final Rig rig = Rig.star(ON_ROCE);

    @Test
    void theRoceV2EntryMovesAndEveryStepIsAnEvent() {
        Peer peer = new Peer(rig, "h1", QpType.RC);
        List<GidEntry> before = peer.device.gids(1);
        change(rig);

        assertThat(peer.device.gids(1))
                .containsExactly(before.get(0), before.get(1), before.get(2), GidTable.EMPTY, before.get(3));
        assertThat(peer.device.defaultGidIndex()).isEqualTo(4);
        assertThat(peer.asyncEvents).hasSize(4).containsOnly(AsyncEvent.Type.GID_CHANGE);
    }

    @Test
    void anIndexIsUsedAgainOnlyWhenNothingRefersToIt() {
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b);
        change(rig);
        AddressHandle handle = a.pd.createAh(a.pathTo(b));
        a.qp.modify(QpAttributes.to(QpState.RESET));
        change(rig);
        change(rig);
        assertThat(a.device.defaultGidIndex()).isEqualTo(6);

        handle.destroy();
        change(rig);
        assertThat(a.device.defaultGidIndex()).isEqualTo(4);
        a.qp.destroy();
        change(rig);
        assertThat(a.device.defaultGidIndex()).isEqualTo(3);
    }

    @Test
    void aPathFromTheOldIndexIsRefusedAndOneFromTheNewIndexWorks() {
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        AhAttributes cached = a.pathTo(b);
        change(rig);

        assertThatThrownBy(() -> a.pd.createAh(cached)).hasMessageStartingWith("ENODATA");
        Peer.connect(a, b);
        a.post(a.write(1, b, 0, 8));
        rig.run(SECOND);
        assertThat(a.statuses()).containsExactly("1 SUCCESS");
    }

    @Test
    void aQueuePairOnTheOldEntryFailsInBothDirections() {
        Peer a = new Peer(rig, "h1", QpType.RC);
        Peer b = new Peer(rig, "h2", QpType.RC);
        Peer.connect(a, b);
        change(rig);
        a.post(a.write(1, b, 0, 8));
        b.post(b.write(2, a, 0, 8));
        rig.run(SECOND);

        assertThat(a.statuses()).containsExactly("1 RETRY_EXC_ERR");
        assertThat(b.statuses()).containsExactly("2 RETRY_EXC_ERR");
        assertThat(rig.rcSentBy("h1")).isEmpty();
    }

    @Test
    void anAddressHandleOnTheOldEntrySendsNothing() {
        Peer a = new Peer(rig, "h1", QpType.UD);
        Peer b = new Peer(rig, "h2", QpType.UD);
        Peer.connect(a, b);
        AddressHandle old = a.pd.createAh(a.pathTo(b));
        change(rig);
        b.receive(1, 0, 100);
        b.receive(2, 0, 100);
        for (AddressHandle handle : List.of(old, a.pd.createAh(a.pathTo(b)))) {
            a.post(SendRequest.datagram(0, handle, b.qp.number(), Peer.QKEY, a.memory.sge(0, 8)));
        }
        rig.run(SECOND);

        assertThat(b.statuses()).containsExactly("1 SUCCESS");
        assertThat(rig.count("packets.dropped.no_gid")).isEqualTo(1);
    }

    @Test
    void leakedHandlesFillTheTable() {
        Peer a = new Peer(rig, "h1", QpType.UD);
        Peer b = new Peer(rig, "h2", QpType.UD);
        for (int index = 3; index < GidTable.ROCE_LENGTH; index++) {
            assertThat(a.device.defaultGidIndex()).isEqualTo(index);
            AddressHandle unused = a.pd.createAh(a.pathTo(b));
            change(rig);
        }

        assertThatThrownBy(() -> a.pd.createAh(a.pathTo(b))).hasMessageStartingWith("ENODATA");
    }

    @ParameterizedTest
    @CsvSource({"HCA, IPV4, 0, h1", "HCA, IPV6, 3, h2", "RXE, IPV4, 3, h1", "RXE, IPV6, 0, h2"})
    void rdmaCmFindsTheNewIndex(DeviceModel model, RoceSettings.IpVersion ip, int seconds, String host) {
        Result result = Rig.result(
                Parts.star(3),
                ON_ROCE,
                set(RoceSettings::ip, ip),
                machines(device(model)),
                duration(20 * SECOND),
                server().on("h1"),
                client().on("h2")
                        .to("h1")
                        .with(ClientSpec::heartbeat, 100 * MILLISECOND)
                        .with(QpSpec.AckTimeout::timeout, 14)
                        .with(QpSpec::retryCnt, 3),
                fault(GidChangeFault.class).on(host).at(SECOND).with(GidChangeFault::away, seconds * SECOND));

        assertThat(result.count("connections.lost")).isEqualTo(1);
        assertThat(result.count("connections.up")).isEqualTo(1);
    }

    private static void change(Rig rig) {
        rig.inject(fault(GidChangeFault.class).on("h1"));
        rig.run(MILLISECOND);
    }
}
