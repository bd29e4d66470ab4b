package io.rdmasim.sim.host.verbs;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Errnos.assertFails;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.portDown;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Access;
import io.rdmasim.api.AddressHandle;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.GidEntry;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.MigrationState;
import io.rdmasim.api.PortAttributes;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.SharedReceiveQueue;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.wire.Lid;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the recordings do not show, on hardware: h1 sends to h2. */
class VerbsTest {
    private final Rig rig = Rig.star();
    private Peer a = new Peer(rig, "h1", QpType.RC);
    private Peer b = new Peer(rig, "h2", QpType.RC);

    private void settle() {
        rig.run(MILLISECOND);
    }

    @Test
    void aScatterListMayHaveGapsAndEmptyEntries() {
        Peer.connect(a, b);
        a.memory.fill(42);
        b.qp.postRecv(7, b.memory.sge(5000, 1500), new Sge(0, 0, 0), b.memory.sge(0, 3000));
        a.post(SendRequest.send(1, a.memory.sge(9000, 1000), a.memory.sge(100, 2000)));
        settle();
        assertThat(b.poll()).map(WorkCompletion::byteLength).containsExactly(3000);
        assertThat(b.memory.read(5000, 1000)).isEqualTo(a.memory.read(9000, 1000));
        assertThat(b.memory.read(6000, 500)).isEqualTo(a.memory.read(100, 500));
        assertThat(b.memory.read(0, 1500)).isEqualTo(a.memory.read(600, 1500));
    }

    @Test
    void inlineDataIsCopiedWhenPostedAndNeedsNoKey() {
        Peer.connect(a, b);
        a.memory.write(0, new byte[] {1, 2});
        b.receive(7, 0, 2);
        b.receive(8, 2, 2);
        a.post(
                SendRequest.send(1, new Sge(a.memory.address(), 2, 0)).inline(),
                SendRequest.send(2, a.memory.sge(0, 2)));
        a.memory.write(0, new byte[] {8, 9});
        settle();
        assertThat(b.memory.read(0, 4)).containsExactly(1, 2, 8, 9);
        assertFails(
                Errno.EFAULT,
                () -> a.post(SendRequest.send(3, new Sge(16, 2, 0)).inline()));
    }

    @Test
    void unsignalledSendsHoldTheirEntriesUntilALaterOneCompletes() {
        Peer.connect(a, b);
        IntStream.range(0, 99).forEach(i -> a.post(a.write(i, b, 0, 8).unsignalled()));
        settle();
        a.post(a.write(99, b, 0, 8));
        assertFails(Errno.ENOMEM, () -> a.post(a.write(100, b, 0, 8)));
        settle();
        a.post(a.write(100, b, 0, 8));
        assertThat(a.statuses()).containsExactly("99 SUCCESS");
    }

    @Test
    void aNotificationComesOnceAndASolicitedOneOnlyForSolicitedMessagesAndErrors() {
        List<Integer> wakeUps = new ArrayList<>();
        b = new Peer(
                rig,
                "h2",
                QpType.RC,
                device -> device.createCq(
                        16, device.createChannel(cq -> wakeUps.add(b.poll().size()))),
                pd -> null);
        Peer.connect(a, b);
        IntStream.range(0, 6).forEach(i -> b.receive(i, 0, 8));
        b.cq.requestNotify();
        for (boolean solicited : List.of(false, false, false, true)) {
            a.post(solicited ? SendRequest.send(1).solicited() : SendRequest.send(1));
            settle();
            b.cq.requestSolicitedNotify();
        }
        b.qp.modify(QpAttributes.to(QpState.ERR));
        settle();
        assertThat(wakeUps).containsExactly(1, 3, 2);
    }

    @Test
    void anOverrunBreaksTheCompletionQueueAndItsQueuePair() {
        a = new Peer(rig, "h1", QpType.RC, 2);
        Peer.connect(a, b);
        IntStream.range(0, 4).forEach(i -> a.post(a.write(i, b, 0, 8)));
        settle();
        assertThat(a.asyncEvents).containsExactly(AsyncEvent.Type.CQ_ERR, AsyncEvent.Type.QP_FATAL);
        assertThat(a.statuses()).containsExactly("0 SUCCESS", "1 SUCCESS");
        assertThat(a.qp.state()).isEqualTo(QpState.ERR);
    }

    @Test
    void aSharedQueueWarnsOnceAndKeepsItsReceivesWhenAQueuePairFails() {
        List<SharedReceiveQueue> srq = new ArrayList<>();
        b = new Peer(rig, "h2", QpType.RC, device -> device.createCq(16), pd -> {
            srq.add(pd.createSrq(4, 1));
            return srq.get(0);
        });
        Peer.connect(a, b);
        IntStream.range(0, 4).forEach(i -> srq.get(0).postRecv(i, b.memory.sge(0, 64)));
        assertFails(Errno.ENOMEM, () -> srq.get(0).postRecv(4));
        assertFails(Errno.EINVAL, () -> b.receive(4, 0, 8));
        srq.get(0).setLimit(4);
        a.send(1, 8);
        a.send(2, 8);
        settle();
        b.qp.modify(QpAttributes.to(QpState.ERR));
        settle();
        assertThat(b.statuses()).containsExactly("0 SUCCESS", "1 SUCCESS");
        assertThat(b.asyncEvents)
                .containsExactly(AsyncEvent.Type.SRQ_LIMIT_REACHED, AsyncEvent.Type.QP_LAST_WQE_REACHED);
        assertThat(srq.get(0).limit()).isZero();
    }

    @Test
    void sqdFinishesWhatHasBegunAndSaysWhen() {
        Peer.connect(a, b);
        a.post(a.write(1, b, 0, 1_000_000), a.write(2, b, 0, 8));
        rig.run(MICROSECOND);
        a.qp.modify(QpAttributes.to(QpState.SQD).set(QpAttr.EN_SQD_ASYNC_NOTIFY, 1));
        rig.run(50 * MICROSECOND);
        assertThat(rig.events("h1", VerbsEvent.Async.class)).isEmpty();
        settle();
        assertThat(a.asyncEvents).containsExactly(AsyncEvent.Type.SQ_DRAINED);
        assertThat(a.statuses()).containsExactly("1 SUCCESS");
    }

    @Test
    void theFirstPacketInRtrRaisesCommEst() {
        a.connect(b, step -> {});
        b.steps(a).subList(0, 2).forEach(b.qp::modify);
        a.post(a.write(1, b, 0, 8), a.write(2, b, 0, 8));
        settle();
        assertThat(b.asyncEvents).containsExactly(AsyncEvent.Type.COMM_EST);
    }

    @Test
    void aPeerWithASmallerMtuRefuses() {
        Peer.connect(a, b, (peer, step) -> Peer.override(step, QpAttr.PATH_MTU, peer == a ? 4096 : 1024));
        b.receive(7, 0, 8192);
        a.send(1, 4096);
        settle();
        assertThat(a.statuses()).containsExactly("1 REM_INV_REQ_ERR");
        assertThat(b.qp.state()).isEqualTo(QpState.ERR);
    }

    @ParameterizedTest
    @CsvSource({
        "0x8005, 0x0005, SUCCESS",
        "0x0005, 0x0005, RETRY_EXC_ERR",
        "0x8005, 0x8006, RETRY_EXC_ERR",
        "0, 0, RETRY_EXC_ERR"
    })
    void partitionsMustMatchAndOneSideBeAFullMember(int own, int others, String status) {
        rig.node("h1").port(1).settings().setPkey(3, own);
        rig.node("h2").port(1).settings().setPkey(3, others);
        Peer.connect(a, b, (peer, step) -> Peer.override(step, QpAttr.PKEY_INDEX, 3));
        a.post(a.write(1, b, 0, 8));
        rig.run(SECOND);
        assertThat(a.statuses()).containsExactly("1 " + status);
        assertThat(b.device.port(1).badPkeyCount()).isEqualTo(status.equals("SUCCESS") ? 0 : 7);
        assertThat(a.device.pkey(1, 3)).isEqualTo(own);
    }

    @Test
    void aKeyOfAnotherDomainOpensNothing() {
        Peer.connect(a, b);
        MemoryRegion foreign = b.device.allocPd().regMr(64, Access.LOCAL_WRITE | Access.REMOTE_WRITE);
        b.receive(7, 0, 0);
        a.post(SendRequest.write(1, foreign.address(), foreign.rkey(), a.memory.sge(0, 8))
                .withImmediate(0));
        settle();
        assertThat(a.statuses()).containsExactly("1 REM_ACCESS_ERR");
        assertThat(b.statuses()).containsExactly("7 LOC_ACCESS_ERR");
    }

    @Test
    void aQueuePairThatIsResetCanBeUsedAgain() {
        Peer.connect(a, b);
        a.send(1, 8);
        settle();
        List.of(a, b).forEach(peer -> peer.qp.modify(QpAttributes.to(QpState.RESET)));
        Peer.connect(a, b);
        a.post(a.write(2, b, 0, 8));
        rig.run(SECOND);
        assertThat(a.statuses()).containsExactly("2 SUCCESS");
    }

    @Test
    void aPortsChangesAreEvents() {
        rig.inject(portDown().on("h1").lasting(SECOND));
        settle();
        assertThat(a.device.port(1).state()).isEqualTo(PortAttributes.State.DOWN);
        rig.run(2 * SECOND);
        assertThat(a.asyncEvents).containsExactly(AsyncEvent.Type.PORT_ERR, AsyncEvent.Type.PORT_ACTIVE);
        assertThat(a.device.gids(1))
                .containsExactly(new GidEntry(Gid.of(rig.node("h1").port(1).guid()), GidEntry.Type.IB));
    }

    @Test
    void misuseGivesItsErrno() {
        Peer.connect(a, b);
        Sge buffer = a.memory.sge(0, 8);
        assertFails(Errno.EINVAL, () -> a.device.port(2));
        assertFails(Errno.EINVAL, () -> a.device.pkey(1, 128));
        assertFails(Errno.EINVAL, () -> a.pd.createAh(AhAttributes.local(1, 0x10000)));
        assertFails(Errno.EINVAL, () -> a.pd.createAh(AhAttributes.global(1, 1, Gid.of(1), 1)));
        assertFails(Errno.EINVAL, () -> a.pd.createQp(QpInit.of(QpType.RC, b.cq, QpCapacity.of(1, 1))));
        assertFails(Errno.EINVAL, () -> a.post(SendRequest.datagram(1, a.pd.createAh(a.pathTo(b)), 1, 1, buffer)));
        assertFails(Errno.EINVAL, () -> a.post(a.read(1, b, 0, 8).withImmediate(1)));
        assertFails(Errno.EINVAL, () -> a.post(a.read(1, b, 0, 8).inline()));
        assertFails(Errno.EINVAL, () -> a.post(SendRequest.fetchAdd(1, 0, 0, 1, a.memory.sge(0, 4))));
        assertFails(Errno.EINVAL, () -> a.qp.attachMulticast(new Gid(-1, 1), Lid.FIRST_MULTICAST));
        assertFails(Errno.EINVAL, () -> a.qp.modify(new QpAttributes().set(QpAttr.MIN_RNR_TIMER, 32)));
        assertFails(Errno.EINVAL, () -> a.qp.modify(new QpAttributes().migration(MigrationState.REARM)));
        a.qp.destroy();
        assertFails(Errno.EINVAL, a.qp::destroy);
        assertFails(Errno.EINVAL, () -> a.send(1, 8));
    }

    @Test
    void aDevicesLimitGivesEnomemUntilSomethingIsFreed() {
        Peer soft = new Peer(Rig.star(machines(device(DeviceModel.RXE))), "h1", QpType.UD);
        AhAttributes path = soft.pathTo(soft);
        List<AddressHandle> all = Stream.generate(() -> soft.pd.createAh(path))
                .limit(soft.device.attributes().maxAh())
                .toList();
        assertFails(Errno.ENOMEM, () -> soft.pd.createAh(path));
        all.get(0).destroy();
        assertThat(soft.pd.createAh(path)).isNotNull();
    }
}
