package io.rdmasim.sim.host.rxe;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.every;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.fault.DropFault;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.PacketKind;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Syndrome;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RcTransportTest {

    private Rig rig;
    private Peer a;
    private Peer b;

    private void connect(int psn, int timeout, int retries, int rnrRetries, Part... faults) {
        rig = Rig.star(faults);
        a = new Peer(rig, "h1", QpType.RC);
        b = new Peer(rig, "h2", QpType.RC);
        a.connect(b, psn, timeout, retries, rnrRetries);
        b.connect(a, psn, timeout, retries, rnrRetries);
    }

    private void connect(Part... faults) {
        connect(0x100, 14, 6, 6, faults);
    }

    @Test
    void aLongSendIsCutAtTheMtuAndAcknowledgedOnce() {
        connect();
        a.memory.fill(42);
        b.receive(7, 0, 4096);
        a.send(1, 3500);
        rig.run(MILLISECOND);
        assertThat(rig.rcSentBy("h1"))
                .map(Rig.Sent::opcode)
                .containsExactly(
                        Opcode.RC_SEND_FIRST, Opcode.RC_SEND_MIDDLE, Opcode.RC_SEND_MIDDLE, Opcode.RC_SEND_LAST);
        assertThat(rig.rcSentBy("h2"))
                .map(ack -> List.of(ack.psn(), ack.syndrome()))
                .containsExactly(List.of(0x103, Syndrome.ACK));
        assertThat(a.statuses()).containsExactly("1 SUCCESS");
        assertThat(b.poll()).map(WorkCompletion::byteLength).containsExactly(3500);
        assertThat(b.memory.read(0, 3500)).isEqualTo(a.memory.read(0, 3500));
    }

    @Test
    void aWriteWithImmediateTakesAReceiveAndAPlainOneDoesNot() {
        connect();
        a.memory.fill(42);
        b.receive(7, 0, 0);
        a.post(a.write(1, b, 0, 10).unsignalled());
        a.post(a.write(2, b, 10, 2501).withImmediate(0xbeef));
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("2 SUCCESS");
        assertThat(b.poll())
                .map(wc -> List.of(wc.opcode(), wc.byteLength(), wc.word()))
                .containsExactly(List.of(WorkCompletion.Opcode.RECV_RDMA_WITH_IMM, 2501, 0xbeef));
        assertThat(b.memory.read(0, 2511)).isEqualTo(a.memory.read(0, 2511));
    }

    @Test
    void aGapDrawsOneNakAndTheSenderGoesBack() {
        connect(drop(PacketKind.RC_SEND).on("h1").with(DropFault::count, 1));
        b.receive(7, 0, 4096);
        a.send(1, 3000);
        rig.run(MILLISECOND);
        assertThat(rig.rcSentBy("h1")).map(Rig.Sent::psn).containsExactly(0x100, 0x101, 0x102, 0x100, 0x101, 0x102);
        assertThat(rig.rcSentBy("h2"))
                .map(ack -> List.of(ack.psn(), ack.syndrome()))
                .containsExactly(List.of(0x100, Syndrome.NAK_SEQUENCE), List.of(0x102, Syndrome.ACK));
        assertThat(b.statuses()).containsExactly("7 SUCCESS");
    }

    @Test
    void aLostAckIsMadeUpForWithoutASecondDelivery() {
        connect(drop(PacketKind.RC_ACK).on("h2").with(DropFault::count, 1));
        b.receive(7, 0, 64);
        b.receive(8, 0, 64);
        a.send(1, 64);
        rig.run(SECOND);
        assertThat(rig.rcSentBy("h1")).hasSize(2);
        assertThat(a.statuses()).containsExactly("1 SUCCESS");
        assertThat(b.statuses()).containsExactly("7 SUCCESS");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3, 7})
    void silenceCostsTheRetriesAndThenFlushesTheQueues(int retries) {
        connect(0x100, 14, retries, 6);
        b.qp.destroy();
        a.receive(51, 0, 64);
        a.send(1, 64);
        a.post(SendRequest.send(2).unsignalled());
        rig.run(SECOND);
        List<Long> copies = rig.rcSentBy("h1").stream()
                .filter(packet -> packet.psn() == 0x100)
                .map(Rig.Sent::time)
                .toList();
        assertThat(Rig.gapsMs(copies)).isEqualTo(Collections.nCopies(retries, 67L));
        assertThat(a.statuses()).containsExactly("1 RETRY_EXC_ERR", "51 WR_FLUSH_ERR", "2 WR_FLUSH_ERR");
        assertThat(a.qp.state()).isEqualTo(QpState.ERR);
        a.send(3, 64);
        assertThat(a.statuses()).containsExactly("3 WR_FLUSH_ERR");
    }

    @Test
    void aTimeoutOfZeroWaitsForEver() {
        connect(0x100, 0, 3, 6, drop(every("rc")).on("h1"));
        a.send(1, 64);
        rig.run(100 * SECOND);
        assertThat(rig.rcSentBy("h1")).hasSize(1);
        assertThat(a.poll()).isEmpty();
    }

    @Test
    void rnrRetriesRunOut() {
        connect(0x100, 14, 6, 3);
        a.send(1, 64);
        rig.run(SECOND);
        assertThat(Rig.gapsMs(rig.rcSentBy("h1").stream().map(Rig.Sent::time).toList()))
                .containsExactly(41L, 41L, 41L);
        assertThat(rig.rcSentBy("h2")).map(Rig.Sent::syndrome).containsOnly(0x38);
        assertThat(a.statuses()).containsExactly("1 RNR_RETRY_EXC_ERR");
        assertThat(b.qp.state()).isEqualTo(QpState.RTS);
    }

    @Test
    void sevenRnrRetriesLastUntilAReceiveIsPosted() {
        connect(0x100, 14, 6, 7);
        a.send(1, 64);
        rig.run(SECOND);
        assertThat(a.poll()).isEmpty();
        b.receive(7, 0, 64);
        rig.run(SECOND);
        assertThat(a.statuses()).containsExactly("1 SUCCESS");
    }

    @Test
    void aWriteOutOfBoundsFailsBothEndsAndWritesNothing() {
        connect();
        a.memory.fill(42);
        a.post(SendRequest.write(
                1, b.memory.address() + Peer.MEMORY_BYTES - 2000, b.memory.rkey(), a.memory.sge(0, 3000)));
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 REM_ACCESS_ERR");
        assertThat(List.of(a.qp.state(), b.qp.state())).containsOnly(QpState.ERR);
        assertThat(b.memory.holds(Payload.ZEROS)).isTrue();
    }

    @Test
    void aReceiveThatIsTooSmallIsALengthError() {
        connect();
        b.receive(7, 0, 32);
        a.send(1, 64);
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 REM_INV_REQ_ERR");
        assertThat(b.statuses()).containsExactly("7 LOC_LEN_ERR");
    }

    @Test
    void aBadLocalKeyFailsInItsTurn() {
        connect();
        b.receive(7, 0, 64);
        a.qp.postSend(SendRequest.send(1, a.memory.sge(0, 64)));
        a.qp.postSend(SendRequest.send(2, new Sge(a.memory.address(), 64, a.memory.lkey() + 99)));
        a.qp.postSend(SendRequest.send(3, a.memory.sge(0, 64)));
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 SUCCESS", "2 LOC_PROT_ERR", "3 WR_FLUSH_ERR");
        assertThat(rig.rcSentBy("h1")).hasSize(1);
    }

    @Test
    void sqdHoldsNewRequestsBack() {
        connect();
        b.receive(7, 0, 64);
        a.qp.modify(QpAttributes.to(QpState.SQD));
        a.send(1, 64);
        rig.run(SECOND);
        assertThat(rig.rcSentBy("h1")).isEmpty();
        a.qp.modify(QpAttributes.to(QpState.RTS));
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 SUCCESS");
    }
}
