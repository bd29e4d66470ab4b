package io.rdmasim.sim.host.verbs;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.sim.rig.Errnos.assertFails;
import static io.rdmasim.sim.rig.Parts.drop;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Access;
import io.rdmasim.api.Errno;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.MemoryWindow;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.rig.Peer;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.fault.DropFault;
import io.rdmasim.sim.wire.PacketKind;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** h2 opens 100 bytes of a region that it otherwise keeps to itself, and h1 writes to them. */
class MemoryWindowTest {
    private final Rig rig = Rig.star();
    private final Peer a = new Peer(rig, "h1", QpType.RC);
    private final Peer b = new Peer(rig, "h2", QpType.RC);
    private final MemoryRegion region = b.pd.regMr(4096, Access.LOCAL_WRITE | Access.MW_BIND);

    private MemoryWindow open(MemoryWindow.Type type) {
        Peer.connect(a, b);
        MemoryWindow window = b.pd.allocMw(type);
        assertThat(run(b, bind(window, 100))).isEqualTo(WcStatus.SUCCESS);
        return window;
    }

    private SendRequest bind(MemoryWindow window, int length) {
        return SendRequest.bind(1, window, region, 1000, length, Access.REMOTE_WRITE);
    }

    private WcStatus write(int rkey, int offset, int length) {
        return run(a, SendRequest.write(1, region.address() + offset, rkey, a.memory.sge(0, length)));
    }

    private WcStatus run(Peer peer, SendRequest request) {
        peer.post(request);
        rig.run(MILLISECOND);
        return peer.poll().get(0).status();
    }

    @ParameterizedTest
    @CsvSource({"1000, 100, SUCCESS", "999, 8, REM_ACCESS_ERR", "1000, 101, REM_ACCESS_ERR"})
    void itShowsItsOwnRangeAndNoMore(int offset, int length, WcStatus status) {
        a.memory.fill(42);
        assertThat(write(open(MemoryWindow.Type.TYPE_1).rkey(), offset, length)).isEqualTo(status);
        assertThat(region.read(offset, length))
                .isEqualTo(status == WcStatus.SUCCESS ? a.memory.read(0, length) : new byte[length]);
    }

    @Test
    void itGrantsOnlyItsOwnAccess() {
        int rkey = open(MemoryWindow.Type.TYPE_1).rkey();
        assertThat(run(a, SendRequest.read(1, region.address() + 1000, rkey, a.memory.sge(0, 8))))
                .isEqualTo(WcStatus.REM_ACCESS_ERR);
    }

    @Test
    void bindingAgainRevokesTheOldKey() {
        MemoryWindow window = open(MemoryWindow.Type.TYPE_1);
        int old = window.rkey();
        assertThat(run(b, bind(window, 100))).isEqualTo(WcStatus.SUCCESS);
        assertThat(List.of(write(window.rkey(), 1000, 8), write(old, 1000, 8)))
                .containsExactly(WcStatus.SUCCESS, WcStatus.REM_ACCESS_ERR);
    }

    @Test
    void aRegionIsBusyWhileAWindowShowsIt() {
        MemoryWindow window = open(MemoryWindow.Type.TYPE_1);
        assertFails(Errno.EBUSY, region::deregister);
        assertThat(run(b, bind(window, 0))).isEqualTo(WcStatus.SUCCESS);
        region.deregister();
        window.deallocate();
        assertThat(rig.resources("h2")).containsEntry("mr", 1).doesNotContainKey("mw");
    }

    @Test
    void aSendWithInvalidateRevokesAType2WindowAndSaysWhich() {
        int rkey = open(MemoryWindow.Type.TYPE_2).rkey();
        b.receive(7, 0, 4096);
        assertThat(run(a, SendRequest.send(1, a.memory.sge(0, 3000)).withInvalidate(rkey)))
                .isEqualTo(WcStatus.SUCCESS);
        assertThat(b.poll())
                .map(wc -> List.of(wc.flags(), wc.word()))
                .containsExactly(List.of(WorkCompletion.WITH_INVALIDATE, rkey));
        assertThat(write(rkey, 1000, 8)).isEqualTo(WcStatus.REM_ACCESS_ERR);
    }

    @Test
    void aType2WindowMustBeInvalidatedBeforeItIsBoundAgain() {
        MemoryWindow window = open(MemoryWindow.Type.TYPE_2);
        assertThat(List.of(
                        run(b, SendRequest.invalidate(1, window.rkey())),
                        run(b, bind(window, 100)),
                        run(b, bind(window, 100))))
                .containsExactly(WcStatus.SUCCESS, WcStatus.SUCCESS, WcStatus.MW_BIND_ERR);
    }

    @Test
    void aType1WindowCannotBeInvalidated() {
        int rkey = open(MemoryWindow.Type.TYPE_1).rkey();
        b.receive(7, 0, 0);
        assertThat(run(a, SendRequest.send(1).withInvalidate(rkey))).isEqualTo(WcStatus.REM_ACCESS_ERR);
    }

    @ParameterizedTest
    @CsvSource({"TYPE_1, SUCCESS", "TYPE_2, REM_ACCESS_ERR"})
    void onlyAType1WindowServesOtherQueuePairs(MemoryWindow.Type type, WcStatus status) {
        int rkey = open(type).rkey();
        Peer other = new Peer(rig, "h1", QpType.RC);
        QueuePair second = b.pd.createQp(QpInit.of(QpType.RC, b.cq, QpCapacity.of(1, 1)));
        b.steps(other).forEach(second::modify);
        other.connect(b, step -> Peer.override(step, QpAttr.DEST_QPN, second.number()));
        assertThat(run(other, SendRequest.write(1, region.address() + 1000, rkey, other.memory.sge(0, 8))))
                .isEqualTo(status);
    }

    @Test
    void aBindTakesEffectOnceThoughTheRequestsAroundItAreResent() {
        Peer.connect(a, b);
        rig.inject(drop(PacketKind.RC_WRITE).on("h2").with(DropFault::count, 1));
        b.post(b.write(0, a, 0, 8), bind(b.pd.allocMw(MemoryWindow.Type.TYPE_2), 100), b.write(2, a, 0, 8));
        rig.run(MILLISECOND);
        assertThat(b.statuses()).containsExactly("0 SUCCESS", "1 SUCCESS", "2 SUCCESS");
    }
}
