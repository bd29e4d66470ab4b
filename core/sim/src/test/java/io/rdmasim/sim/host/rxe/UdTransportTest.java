package io.rdmasim.sim.host.rxe;

import static io.rdmasim.api.Time.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UdTransportTest {
    private final Rig rig = Rig.star();
    private final Peer a = new Peer(rig, "h1", QpType.UD);
    private final Peer b = new Peer(rig, "h2", QpType.UD, 2);

    @BeforeEach
    void bringUp() {
        Peer.connect(a, b);
        a.memory.fill(42);
    }

    private void send(int length, int qkey) {
        a.post(SendRequest.datagram(1, a.pd.createAh(a.pathTo(b)), b.qp.number(), qkey, a.memory.sge(0, length)));
        rig.run(MILLISECOND);
    }

    @Test
    void aDatagramLandsAfterTheRoomForAGrh() {
        b.receive(7, 0, 200);
        send(64, Peer.QKEY);
        assertThat(b.poll())
                .map(wc -> List.of(wc.byteLength(), wc.sourceQp(), wc.sourceLid()))
                .containsExactly(List.of(104, a.qp.number(), a.lid));
        assertThat(b.memory.read(40, 64)).isEqualTo(a.memory.read(0, 64));
    }

    @Test
    void theSenderNeverLearnsOfADrop() {
        send(64, Peer.QKEY);
        b.receive(7, 0, 200);
        send(64, Peer.QKEY + 1);
        assertThat(a.statuses()).containsExactly("1 SUCCESS", "1 SUCCESS");
        assertThat(b.poll()).isEmpty();
        assertThat(rig.resultSoFar().metrics())
                .containsEntry("packets.dropped.no_receive", 1L)
                .containsEntry("packets.dropped.bad_qkey", 1L);
    }

    @Test
    void aDatagramOverTheMtuStopsOnlyTheSendQueue() {
        send(4097, Peer.QKEY);
        assertThat(a.statuses()).containsExactly("1 LOC_LEN_ERR");
        assertThat(a.qp.state()).isEqualTo(QpState.SQE);
        a.qp.modify(QpAttributes.to(QpState.RTS));
        send(64, Peer.QKEY);
        assertThat(a.statuses()).containsExactly("1 SUCCESS");
    }

    @Test
    void overrunningTheCompletionQueueFailsTheQueuePair() {
        for (int i = 0; i < 3; i++) {
            b.receive(i, 0, 200);
            send(64, Peer.QKEY);
        }
        assertThat(b.statuses()).containsExactly("0 SUCCESS", "1 SUCCESS");
        assertThat(b.qp.state()).isEqualTo(QpState.ERR);
    }
}
