package io.rdmasim.local;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.Psn;
import io.rdmasim.sim.wire.Syndrome;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RcTransportTest {
    private long seed = 1;
    private Rig rig;
    private Peer a;
    private Peer b;

    private void connect(String faults, int psn, int timeout, int retries, int rnrRetries) {
        rig = Rig.star("seed: " + seed + "\nfaults: [" + faults + "]");
        a = new Peer(rig, "h1", QpType.RC);
        b = new Peer(rig, "h2", QpType.RC);
        a.connect(b, psn, timeout, retries, rnrRetries);
        b.connect(a, psn, timeout, retries, rnrRetries);
    }

    private void connect(String faults) {
        connect(faults, 0x100, 14, 6, 6);
    }

    @Test
    void aLongSendIsCutAtTheMtuAndAcknowledgedOnce() {
        connect("");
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
        connect("");
        a.memory.fill(42);
        b.receive(7, 0, 0);
        a.post(SendRequest.write(1, a.memory.sge(0, 10), b.memory.address(), b.memory.rkey())
                .unsignalled());
        a.post(SendRequest.write(2, a.memory.sge(10, 2501), b.memory.address() + 10, b.memory.rkey())
                .withImmediate(0xbeef));
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("2 SUCCESS");
        assertThat(b.poll())
                .map(wc -> List.of(wc.opcode(), wc.byteLength(), wc.immediate().getAsInt()))
                .containsExactly(List.of(WorkCompletion.Opcode.RECV_RDMA_WITH_IMM, 2501, 0xbeef));
        assertThat(b.memory.read(0, 2511)).isEqualTo(a.memory.read(0, 2511));
    }

    @Test
    void aGapDrawsOneNakAndTheSenderGoesBack() {
        connect("{do: drop, hosts: h1, packets: rc.send, count: 1}");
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
        connect("{do: drop, hosts: h2, packets: rc.ack, count: 1}");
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
        connect("", 0x100, 14, retries, 6);
        rig.in("h2", b.qp::destroy);
        a.receive(51, 0, 64);
        a.send(1, 64);
        a.post(SendRequest.send(2, Sge.EMPTY).unsignalled());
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
        connect("{do: drop, hosts: h1, packets: rc.*}", 0x100, 0, 3, 6);
        a.send(1, 64);
        rig.run(100 * SECOND);
        assertThat(rig.rcSentBy("h1")).hasSize(1);
        assertThat(a.poll()).isEmpty();
    }

    @Test
    void rnrRetriesRunOut() {
        connect("", 0x100, 14, 6, 3);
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
        connect("", 0x100, 14, 6, 7);
        a.send(1, 64);
        rig.run(SECOND);
        assertThat(a.poll()).isEmpty();
        b.receive(7, 0, 64);
        rig.run(SECOND);
        assertThat(a.statuses()).containsExactly("1 SUCCESS");
    }

    @Test
    void aWriteOutOfBoundsFailsBothEndsAndWritesNothing() {
        connect("");
        a.memory.fill(42);
        a.post(SendRequest.write(1, a.memory.sge(0, 3000), b.memory.address() + (1 << 22) - 2000, b.memory.rkey()));
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 REM_ACCESS_ERR");
        assertThat(List.of(a.qp.state(), b.qp.state())).containsOnly(QpState.ERR);
        assertThat(b.memory.holds(Payload.ZEROS)).isTrue();
    }

    @Test
    void aReceiveThatIsTooSmallIsALengthError() {
        connect("");
        b.receive(7, 0, 32);
        a.send(1, 64);
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 REM_INV_REQ_ERR");
        assertThat(b.statuses()).containsExactly("7 LOC_LEN_ERR");
    }

    @Test
    void aBadLocalKeyFailsInItsTurn() {
        connect("");
        b.receive(7, 0, 64);
        rig.in("h1", () -> {
            a.qp.postSend(SendRequest.send(1, a.memory.sge(0, 64)));
            a.qp.postSend(SendRequest.send(2, new Sge(a.memory.address(), 64, a.memory.lkey() + 99)));
            a.qp.postSend(SendRequest.send(3, a.memory.sge(0, 64)));
        });
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 SUCCESS", "2 LOC_PROT_ERR", "3 WR_FLUSH_ERR");
        assertThat(rig.rcSentBy("h1")).hasSize(1);
    }

    @Test
    void sqdHoldsNewRequestsBack() {
        connect("");
        b.receive(7, 0, 64);
        rig.in("h1", () -> a.qp.modify(QpAttributes.to(QpState.SQD)));
        a.send(1, 64);
        rig.run(SECOND);
        assertThat(rig.rcSentBy("h1")).isEmpty();
        rig.in("h1", () -> a.qp.modify(QpAttributes.to(QpState.RTS)));
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 SUCCESS");
    }

    /** Loss on both links, receives posted late, and PSNs that wrap on the way. */
    @Property(tries = 40, seed = "1")
    void underLossEachMessageArrivesOnceInOrderAndIntact(@ForAll long anySeed) {
        seed = anySeed;
        SplittableRandom random = new SplittableRandom(seed);
        connect(
                "{do: loss, hosts: 'h[1-2]', rate: 0.02}, {do: latency, hosts: h1, jitter: 20us}",
                Psn.MASK - random.nextInt(100),
                8,
                7,
                7);
        a.memory.fill(seed | 1);
        int slot = 10 * Peer.MTU;
        List<Integer> lengths = random.ints(40, 0, slot).boxed().toList();
        for (int i = 0; i < lengths.size(); i++) {
            a.post(SendRequest.send(i, a.memory.sge((long) i * slot, lengths.get(i))));
        }
        for (int i = 0; i < lengths.size(); i++) {
            b.receive(i, (long) i * slot, slot);
        }
        b.receive(99, 0, slot);
        rig.run(5 * SECOND);

        assertThat(a.statuses())
                .isEqualTo(IntStream.range(0, lengths.size())
                        .mapToObj(i -> i + " SUCCESS")
                        .toList());
        assertThat(b.poll()).map(WorkCompletion::byteLength).isEqualTo(lengths);
        for (int i = 0; i < lengths.size(); i++) {
            assertThat(b.memory.read((long) i * slot, lengths.get(i)))
                    .isEqualTo(a.memory.read((long) i * slot, lengths.get(i)));
        }
        assertThat(rig.resultSoFar().count("packets.dropped.loss")).isPositive();
    }
}
