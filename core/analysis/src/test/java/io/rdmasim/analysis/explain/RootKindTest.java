package io.rdmasim.analysis.explain;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.WantedConnection.Ending;
import io.rdmasim.api.WcStatus;
import io.rdmasim.sim.event.Address;
import io.rdmasim.sim.event.CmState;
import io.rdmasim.sim.event.ConnectionEvent;
import io.rdmasim.sim.event.DriverEvent;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.event.IbCmEvent;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.RcEvent;
import io.rdmasim.sim.event.RcEvent.Refusal;
import io.rdmasim.sim.event.RdmaCmEvent;
import io.rdmasim.sim.event.Side;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.event.SubnetEvent.QueryOutcome;
import io.rdmasim.sim.event.VerbsEvent;
import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.PacketKind;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each root cause that is no fault, from the fewest events that show it. h1 is the client, and h0 the server. */
class RootKindTest {
    private static final Topology TOPOLOGY = Generators.star(2, 1);
    private static final int SERVER = 0;
    private static final int CLIENT = 1;
    private static final int SWITCH = 2;
    private static final Side OF_CLIENT = new Side(Address.ofNode(SERVER), 7, 9, 0x11, 0x22, MILLISECOND, MILLISECOND);
    private static final Side OF_SERVER = new Side(Address.ofNode(CLIENT), 9, 7, 0x22, 0x11, MILLISECOND, MILLISECOND);

    @ParameterizedTest
    @CsvSource({
        "BAD_PKEY, wrong-pkey",
        "NOT_ROUTABLE, unroutable-gid",
        "TOO_LONG, mtu-above-port",
        "NO_LANE, no-lane",
        "BUFFER_FULL, congestion",
        "HEAD_OF_QUEUE, credit-stall",
        "PORT_INACTIVE, subnet-not-up",
        "BAD_QKEY, unknown",
        "NO_RECEIVE, unknown"
    })
    void spentRetriesGoBackToWhyThePacketsWereDropped(DropReason reason, String root) {
        PacketEvent.Headers send =
                new PacketEvent.Headers(PacketKind.RC_SEND, Address.ofNode(CLIENT), Address.ofNode(SERVER), 0, 0x22, 5);

        assertThat(rootOfLast(
                        new PacketEvent.Dropped(2 * SECOND, SWITCH, 1, reason, send, -1),
                        retriesSpent(false),
                        error(WcStatus.RETRY_EXC_ERR)))
                .isEqualTo(root);
    }

    @ParameterizedTest
    @CsvSource({
        "ACCESS_VIOLATION, 64, true, bad-rkey",
        "RECEIVE_TOO_SMALL, 64, true, receive-too-small",
        "RECEIVE_NOT_WRITABLE, 64, true, bad-receive",
        "RECEIVE_UNUSABLE, 64, true, bad-receive",
        "COMPLETION_LOST, 64, true, cq-overrun",
        "INVALID_REQUEST, 1024, false, invalid-request",
        "INVALID_REQUEST, 1025, true, mtu-mismatch",
        "INVALID_REQUEST, 512, false, mtu-mismatch"
    })
    void aRemoteErrorGoesBackToTheRespondersVerdict(Refusal verdict, int bytes, boolean last, String root) {
        assertThat(rootOfLast(
                        new RcEvent.RequestRefused(2 * SECOND, SERVER, verdict, 5, bytes, 1024, last, OF_SERVER),
                        error(WcStatus.REM_INV_REQ_ERR)))
                .isEqualTo(root);
    }

    /** Shared queue 8 has lost buffers, and 0 stands for the queue pair's own receives. */
    @ParameterizedTest
    @CsvSource({"0, 99, no-receive", "0, 100, rnr-timer", "6, 1, srq-drained", "8, 1, srq-starved"})
    void spentRnrRetriesGoBackToTheEmptyQueue(int srq, int waitMs, String root) {
        assertThat(rootOfLast(
                        new EvidenceEvent.ReceivesLost(SECOND, SERVER, 8, 0x33, 4),
                        new RcEvent.NotReady(2 * SECOND, SERVER, srq, 1, waitMs * MILLISECOND, OF_SERVER),
                        retriesSpent(true),
                        error(WcStatus.RNR_RETRY_EXC_ERR)))
                .isEqualTo(root);
    }

    @ParameterizedTest
    @CsvSource({"LOC_PROT_ERR, bad-work-request", "BAD_RESP_ERR, bad-response"})
    void aLocalErrorIsTheRequestsOwnUnlessItsRingWasMisread(WcStatus status, String root) {
        Event misread = new EvidenceEvent.RequestAltered(SECOND, CLIENT, 0x11, 260, 384, 2, 64, 0, 0);

        assertThat(rootOfLast(error(status))).isEqualTo(root);
        assertThat(rootOfLast(misread, error(status))).isEqualTo("ring-layout-mismatch");
    }

    @Test
    void anOverrunIsItsOwnCauseUnlessTheProcessWasPaused() {
        Event overrun = new VerbsEvent.CqOverrun(2 * SECOND, CLIENT, 0x11);

        assertThat(rootOfLast(overrun)).isEqualTo("cq-overrun");
        assertThat(rootOfLast(new FaultEvent.Begin(SECOND, CLIENT, 0, "pause", FaultEffect.PROCESS_PAUSE), overrun))
                .isEqualTo("fault");
    }

    @Test
    void aRefusalTellsAListenerThatClosedFromOneThatNeverWasAndFromAFullBacklog() {
        Event listen = new IbCmEvent.Listen(SECOND, SERVER, 4420);
        Event onAnotherPort = new IbCmEvent.Listen(SECOND, SERVER, 4421);

        assertThat(rootOfLast(listen, refused(IbCmEvent.Refusal.NO_LISTENER), failed(Ending.REJECTED)))
                .isEqualTo("listener-closed");
        assertThat(rootOfLast(onAnotherPort, refused(IbCmEvent.Refusal.NO_LISTENER), failed(Ending.REJECTED)))
                .isEqualTo("no-listener");
        assertThat(rootOfLast(listen, refused(IbCmEvent.Refusal.BACKLOG_FULL), failed(Ending.TIMEOUT)))
                .isEqualTo("backlog-full");
    }

    @Test
    void aCloseIsTheAppsChoiceUnlessAKeepAliveExpiredAtThatInstant() {
        Event close = new IbCmEvent.Close(2 * SECOND, SERVER, CmState.ESTABLISHED, OF_SERVER);
        Event lost = new ConnectionEvent.Lost(3 * SECOND, CLIENT, 0, 0, Ending.DISCONNECTED, OF_CLIENT);

        assertThat(rootOfLast(new DriverEvent.KeepAliveExpired(SECOND, SERVER, SECOND), close, lost))
                .isEqualTo("closed-by-app");
        assertThat(rootOfLast(new DriverEvent.KeepAliveExpired(2 * SECOND, SERVER, SECOND), close, lost))
                .isEqualTo("keep-alive-expired");
    }

    @ParameterizedTest
    @CsvSource({"SHED, sa-overloaded", "LATE, sa-overloaded", "NOT_READY, subnet-not-up"})
    void aPathQueryThatTimesOutGoesBackToTheAdministrator(QueryOutcome outcome, String root) {
        assertThat(rootOfLast(
                        new SubnetEvent.SaBehind(2 * SECOND, SERVER, outcome, Address.ofNode(CLIENT), 900, 9 * SECOND),
                        new RdmaCmEvent.IdError(3 * SECOND, CLIENT, CmEvent.Type.ROUTE_ERROR, -110, OF_CLIENT)))
                .isEqualTo(root);
    }

    private static Event retriesSpent(boolean rnr) {
        return new RcEvent.RetriesSpent(3 * SECOND, CLIENT, 5, 8, 2 * SECOND, rnr, OF_CLIENT);
    }

    private static Event error(WcStatus status) {
        return new VerbsEvent.CompletionError(3 * SECOND, CLIENT, status, 0, OF_CLIENT);
    }

    private static Event refused(IbCmEvent.Refusal why) {
        return new IbCmEvent.Refused(2 * SECOND, SERVER, why, 4420, Address.ofNode(CLIENT), 7);
    }

    private static Event failed(Ending why) {
        return new ConnectionEvent.Failed(3 * SECOND, CLIENT, 0, 0, why, OF_CLIENT);
    }

    /** The last event is the client's failure. */
    private static String rootOfLast(Event... events) {
        Explainer explainer = new Explainer(TOPOLOGY);
        Stream.of(events).forEach(explainer);
        List<Explanation.Group> groups =
                explainer.explain(node -> node == CLIENT).groups();
        assertThat(groups).hasSize(1);
        return groups.get(0).root().kind();
    }
}
