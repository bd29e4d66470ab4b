package io.rdmasim.sim.host.rxe;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.NANOSECOND;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.machines;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.fault.DropFault;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.PacketKind;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** h1 fetches from h2, on hardware unless a test says otherwise. */
class ReadAndAtomicTest {
    private Rig rig;
    private Peer a;
    private Peer b;

    private void connect(Part part, BiConsumer<Peer, QpAttributes> change) {
        rig = Rig.star(part);
        a = new Peer(rig, "h1", QpType.RC);
        b = new Peer(rig, "h2", QpType.RC);
        b.memory.fill(42);
        Peer.connect(a, b, change);
    }

    private void connect(Part... faults) {
        connect(all(faults), (peer, step) -> {});
    }

    private List<String> exchange() {
        return rig.sent().stream()
                .map(sent -> sent.opcode().name().substring(3) + " " + (sent.psn() - 0x100))
                .toList();
    }

    private SendRequest add(long wrId, long offset) {
        return SendRequest.fetchAdd(wrId, b.memory.address() + offset, b.memory.rkey(), 5, a.memory.sge(8 * wrId, 8));
    }

    @Test
    void aLostResponseIsAskedForAgainFromWhereItStopped() {
        connect();
        a.post(a.read(1, b, 0, 4000));

        while (rig.rcSentBy("h2").size() < 2) {
            rig.run(10 * NANOSECOND);
        }
        rig.inject(drop(PacketKind.RC_READ_RESPONSE).on("h2").with(DropFault::count, 1));
        rig.run(MILLISECOND);

        assertThat(rig.rcSentBy("h1"))
                .map(sent -> List.of(sent.psn(), sent.packet().dmaLength))
                .containsExactly(List.of(0x100, 4000), List.of(0x102, 4000 - 2048));
        assertThat(a.statuses()).containsExactly("1 SUCCESS");
        assertThat(a.memory.read(0, 4000)).isEqualTo(b.memory.read(0, 4000));
        assertThat(rig.resultSoFar().metrics())
                .containsEntry("rc.implied_naks", 1L)
                .containsEntry("rc.timeouts", 0L);
    }

    @Test
    void anAckPastAnUnansweredAtomicIsAnImpliedNakAndTheAtomicIsNotRunAgain() {
        connect(drop(PacketKind.RC_ATOMIC_ACK).on("h2").with(DropFault::count, 1));
        long before = b.word(0);
        a.post(add(1, 0), a.write(2, b, 64, 8));
        rig.run(MILLISECOND);

        assertThat(rig.rcSentBy("h1"))
                .map(Rig.Sent::opcode)
                .containsExactly(Opcode.RC_FETCH_ADD, Opcode.RC_WRITE_ONLY, Opcode.RC_FETCH_ADD, Opcode.RC_WRITE_ONLY);
        assertThat(a.statuses()).containsExactly("1 SUCCESS", "2 SUCCESS");
        assertThat(List.of(a.word(8), b.word(0))).containsExactly(before, before + 5);
    }

    @Test
    void noMoreAreOutstandingThanMaxRdAtomic() {
        connect(all(), (peer, step) -> Peer.override(step, QpAttr.MAX_QP_RD_ATOMIC, 2));
        a.post(a.read(1, b, 0, 8), a.read(2, b, 8, 8), add(3, 16));
        rig.run(MILLISECOND);
        assertThat(exchange())
                .containsExactly(
                        "READ_REQUEST 0",
                        "READ_REQUEST 1",
                        "READ_RESPONSE_ONLY 0",
                        "READ_RESPONSE_ONLY 1",
                        "FETCH_ADD 2",
                        "ATOMIC_ACKNOWLEDGE 2");
    }

    @ParameterizedTest
    @CsvSource({"HCA, REM_INV_REQ_ERR", "RXE, SUCCESS"})
    void moreThanTheResponderHasRoomForFailOnlyOnHardware(DeviceModel model, String status) {
        connect(machines(device(model)), (peer, step) -> Peer.override(step, QpAttr.MAX_DEST_RD_ATOMIC, 1));
        a.post(a.read(1, b, 0, 100_000), a.read(2, b, 0, 8));
        rig.run(MILLISECOND);
        assertThat(a.statuses())
                .as("the first is answered in full before the NAK")
                .containsExactly("1 SUCCESS", "2 " + status);
    }

    @ParameterizedTest
    @CsvSource({"HCA, false, false", "HCA, true, true", "RXE, false, true"})
    void onHardwareOnlyAFenceKeepsALaterWriteOutOfARead(DeviceModel model, boolean fenced, boolean readsOldBytes) {
        connect(machines(device(model)), (peer, step) -> {});
        byte[] old = b.memory.read(99_992, 8);
        SendRequest write =
                SendRequest.write(2, b.memory.address() + 99_992, b.memory.rkey(), a.memory.sge(200_000, 8));
        a.post(a.read(1, b, 0, 100_000), fenced ? write.fenced() : write);
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 SUCCESS", "2 SUCCESS");
        assertThat(a.memory.read(99_992, 8)).isEqualTo(readsOldBytes ? old : new byte[8]);
    }

    @Test
    void aRegionThatGoesDuringAReadEndsIt() {
        connect();
        a.post(a.read(1, b, 0, 1_000_000));
        rig.run(10 * MICROSECOND);
        b.memory.deregister();
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 REM_ACCESS_ERR");
        assertThat(b.asyncEvents).containsExactly(AsyncEvent.Type.QP_ACCESS_ERR);
    }

    @Test
    void onHardwareItIsTheResponderThatRefusesAMisalignedAtomic() {
        connect();
        a.post(add(1, 4));
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 REM_INV_REQ_ERR");
        assertThat(b.asyncEvents).containsExactly(AsyncEvent.Type.QP_REQ_ERR);
    }

    @Test
    void aReadOfNoBytesNeedsNoKey() {
        connect();
        a.post(SendRequest.read(1, 0, 0));
        rig.run(MILLISECOND);
        assertThat(a.statuses()).containsExactly("1 SUCCESS");
    }
}
