package io.rdmasim.sim.host.rxe;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.sim.rig.Errnos.assertFails;
import static io.rdmasim.sim.rig.Parts.drop;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Errno;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.fault.DropFault;
import io.rdmasim.sim.wire.PacketKind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UcTransportTest {
    private final Rig rig = Rig.star();
    private final Peer a = new Peer(rig, "h1", QpType.UC);
    private final Peer b = new Peer(rig, "h2", QpType.UC);

    @BeforeEach
    void connect() {
        Peer.connect(a, b);
        a.memory.fill(42);
    }

    @Test
    void aMessageThatLosesAPacketIsDroppedWholeAndItsReceiveGoesToTheNext() {
        b.receive(7, 0, 4096);
        rig.inject(drop(PacketKind.UC_SEND).on("h1").with(DropFault::count, 1));
        a.send(1, 3000);
        a.post(SendRequest.send(2, a.memory.sge(5000, 2000)));
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 SUCCESS", "2 SUCCESS");
        assertThat(b.poll()).map(WorkCompletion::byteLength).containsExactly(2000);
        assertThat(b.memory.read(0, 2000)).isEqualTo(a.memory.read(5000, 2000));
        assertThat(rig.count("packets.dropped.broken_message")).isEqualTo(2);
        assertThat(rig.rcSentBy("h2")).isEmpty();
    }

    @Test
    void aBadKeyOrAMissingReceiveCostsOnlyThatMessage() {
        a.send(1, 8);
        a.post(SendRequest.write(2, b.memory.address(), 0, a.memory.sge(0, 8)), a.write(3, b, 100, 2000));
        rig.run(MILLISECOND);
        assertThat(b.qp.state()).isEqualTo(QpState.RTS);
        assertThat(b.memory.read(0, 8)).containsOnly(0);
        assertThat(b.memory.read(100, 2000)).isEqualTo(a.memory.read(100, 2000));
    }

    @Test
    void aFailedSendStopsOnlyTheSendQueue() {
        a.receive(7, 0, 8);
        a.post(SendRequest.send(1, new Sge(0, 8, 0)), SendRequest.send(2));
        b.send(3, 8);
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 LOC_PROT_ERR", "2 WR_FLUSH_ERR", "7 SUCCESS");
        assertThat(a.qp.state()).isEqualTo(QpState.SQE);
        assertFails(Errno.EINVAL, () -> a.post(a.read(4, b, 0, 8)));
    }
}
