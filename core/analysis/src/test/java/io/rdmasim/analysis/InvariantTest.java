package io.rdmasim.analysis;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.client;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.server;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.Time;
import io.rdmasim.sim.host.os.Cost;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.EchoChannel;
import io.rdmasim.sim.scenario.app.EchoChannel.Transport;
import io.rdmasim.sim.scenario.fault.PauseFault;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each invariant is broken once, by a process that misbehaves. */
class InvariantTest {
    private final Rig rig = Rig.star(machines(device(DeviceModel.RXE)), server().on("h1"));
    private final AppContext process = rig.process("h2");
    private final List<CmEvent.Type> events = new ArrayList<>();
    private QueuePair qp;

    @Test
    void aConnectionThatIsUsedProperlyBreaksNone() {
        CmId id = connect(4420);
        rig.run(20 * Time.SECOND);
        assertThat(Analysed.result(rig).invariants()).hasSize(4).allMatch(check -> check.violations() == 0);
        assertThat(events).endsWith(CmEvent.Type.ESTABLISHED);
        id.destroy();
    }

    @Test
    void wrongDataFailsTheRun() {
        process.report().checked(64, false);
        assertBroken("invariants.data_corrupt", "on h2", "64 bytes");
    }

    @Test
    void anIdThatIsKeptAfterItsRejectIsLeaked() {
        CmId id = connect(1);
        assertThat(Analysed.result(rig).passed()).isTrue();
        rig.run(11 * Time.SECOND);
        assertBroken("invariants.ids_leaked", "has not been destroyed");
        id.destroy();
        assertThat(Analysed.result(rig).passed()).isTrue();
    }

    /** Soft-RoCE does not flush a receive that is posted in ERR. */
    @Test
    void aReceiveThatNothingWillCompleteIsLeaked() {
        connect(4420).disconnect();
        qp.postRecv(1);
        rig.run(2 * Time.SECOND);
        assertBroken("invariants.requests_leaked", "is in ERR with 1 work requests");
    }

    @Test
    void aQueuePairThatIsPointedElsewhereIsFound() {
        CmId id = connect(4420);
        qp.modify(QpAttributes.to(QpState.RESET));
        qp.modify(id.attributesFor(QpState.INIT));
        qp.modify(id.attributesFor(QpState.RTR).set(QpAttr.DEST_QPN, 0x99));
        qp.modify(id.attributesFor(QpState.RTS));
        assertBroken("invariants.qps_mismatched", "sends to QP 0x99");
    }

    private CmId connect(int port) {
        CmId id = process.createId(event -> {
            events.add(event.type());
            if (event.type() == CmEvent.Type.ADDR_RESOLVED) {
                event.id().resolveRoute(Time.SECOND);
            } else if (event.type() == CmEvent.Type.ROUTE_RESOLVED) {
                CompletionQueue cq = process.device().createCq(4);
                qp = event.id().createQp(process.device().allocPd(), QpInit.of(QpType.RC, cq, QpCapacity.of(1, 1)));
                event.id().connect(new ConnParam());
            }
        });
        id.resolveAddr("h1", port, Time.SECOND);
        rig.run(100 * Time.MILLISECOND);
        return id;
    }

    private void assertBroken(String metric, String... words) {
        RunResult result = Analysed.result(rig);
        assertThat(result.verdicts())
                .singleElement()
                .matches(verdict -> verdict.metric().equals(metric) && !verdict.passed());
        assertThat(result.invariants())
                .filteredOn(check -> check.violations() > 0)
                .singleElement()
                .satisfies(check -> assertThat(check.message()).contains(words));
    }

    /** The process is frozen after the REJ, while its queue pair is being destroyed and before its id is. */
    @Test
    void anIdThatAPausedProcessWasAboutToDestroyBreaksNoInvariant() {
        Rig paused = new Rig(
                star(3),
                duration(20 * SECOND),
                machines(set(Cost.DESTROY_QP, 50 * MILLISECOND)),
                server().on("h1").startingAt(10 * SECOND).with(EchoChannel::transport, Transport.RSOCKET),
                client().on("h2").to("h1").with(EchoChannel::transport, Transport.RSOCKET),
                fault(PauseFault.class).on("h2").at(20 * MILLISECOND));
        paused.finish();
        assertThat(paused.cmExchange()).containsExactly("h2 REQ", "h1 REJ 8");
        assertThat(paused.resources("h2")).containsEntry("cm_id", 1);
        assertThat(Analysed.result(paused).count("invariants.ids_leaked")).isZero();
    }
}
