package io.rdmasim.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.analysis.RunResult;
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
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each invariant is broken once, by a process that misbehaves. */
class InvariantTest {
    private final Rig rig = Rig.star("machines: [{device: rxe}]\napps: [{app: server, hosts: h1}]");
    private final AppContext process = rig.process("h2");
    private final List<CmEvent.Type> events = new ArrayList<>();
    private QueuePair qp;

    @Test
    void aConnectionThatIsUsedProperlyBreaksNone() {
        CmId id = connect(4420);
        rig.run(20 * Time.SECOND);
        assertThat(rig.resultSoFar().invariants()).hasSize(4).allMatch(check -> check.violations() == 0);
        assertThat(events).endsWith(CmEvent.Type.ESTABLISHED);
        id.destroy();
    }

    @Test
    void wrongDataFailsTheRun() {
        process.report().checked(64, false);
        assertBroken("invariants.data_corrupt", "on h2", "64 bytes");
    }

    @ParameterizedTest
    @CsvSource({"apps.server.corrupt: 0, false", "apps.client.corrupt: 1, true", "invariants.data_corrupt: 1, true"})
    void expectingOneAppsCorruptionExcusesNoOtherApp(String expectation, boolean passes) {
        ScenarioFile file = ScenarioFile.parse("""
                fabric: {topology: 'star:3'}
                apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1}]
                expect: {%s}
                """.formatted(expectation), "1s", AppClasses.NOT_NEEDED);
        SteppedRun run = new SteppedRun(file);
        run.runUntil(100 * Time.MILLISECOND);
        run.host("h2").process(1).report().checked(64, false);

        assertThat(run.result().passed()).isEqualTo(passes);
    }

    @Test
    void anIdThatIsKeptAfterItsRejectIsLeaked() {
        CmId id = connect(1);
        assertThat(rig.resultSoFar().passed()).isTrue();
        rig.run(11 * Time.SECOND);
        assertBroken("invariants.ids_leaked", "has not been destroyed");
        id.destroy();
        assertThat(rig.resultSoFar().passed()).isTrue();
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
        RunResult result = rig.resultSoFar();
        assertThat(result.verdicts())
                .singleElement()
                .matches(verdict -> verdict.metric().equals(metric) && !verdict.passed());
        assertThat(result.invariants())
                .filteredOn(check -> check.violations() > 0)
                .singleElement()
                .satisfies(check -> assertThat(check.message()).contains(words));
    }
}
