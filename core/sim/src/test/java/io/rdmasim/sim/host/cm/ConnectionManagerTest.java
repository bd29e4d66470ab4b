package io.rdmasim.sim.host.cm;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Errnos.assertFails;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.portDown;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.AsyncEvent;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.Device;
import io.rdmasim.api.Errno;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.event.IcmTracepoint;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.rig.TraceLines;
import io.rdmasim.sim.scenario.fault.DeviceRemoveFault;
import io.rdmasim.sim.scenario.fault.DropFault;
import io.rdmasim.sim.wire.CmDreq;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.CmRep;
import io.rdmasim.sim.wire.CmReq;
import io.rdmasim.sim.wire.PacketKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** h1 connects and h2 listens. The expected exchanges and intervals are those recorded from Linux 6.1. */
class ConnectionManagerTest {
    private static final int PORT = 7471;
    private static final ConnParam PARAM = new ConnParam().privateData("hello".getBytes(UTF_8));

    private final List<CmEvent> active = new ArrayList<>();
    private final List<CmEvent> passive = new ArrayList<>();
    private Rig rig;

    private void listen(int backlog, Part... faults) {
        rig = Rig.star(faults);
        CmId listener = rig.process("h2").createId(passive::add);
        listener.listen(PORT, backlog);
    }

    private QueuePair createQp(String host, CmId id) {
        Device device = rig.process(host).device();
        return id.createQp(device.allocPd(), QpInit.of(QpType.RC, device.createCq(16), QpCapacity.of(4, 4)));
    }

    private CmId resolve(String server, int port) {
        CmId id = rig.process("h1").createId(active::add);
        id.resolveAddr(server, port, SECOND);
        rig.run(MILLISECOND);
        id.resolveRoute(2 * SECOND);
        rig.run(MILLISECOND);
        return id;
    }

    private CmId connect(int port) {
        CmId id = resolve("h2", port);
        assertThat(createQp("h1", id).state()).isEqualTo(QpState.INIT);
        active.clear();
        id.connect(PARAM);
        rig.run(MILLISECOND);
        return id;
    }

    private QueuePair accept() {
        CmId id = passive.get(passive.size() - 1).id();
        QueuePair qp = createQp("h2", id);
        id.accept(PARAM);
        rig.run(MILLISECOND);
        return qp;
    }

    private static List<String> seen(List<CmEvent> events) {
        return events.stream()
                .map(event -> event.type() + (event.status() == 0 ? "" : " " + event.status()))
                .toList();
    }

    @Test
    void connectAndDisconnect() {
        listen(8);
        CmId id = connect(PORT);
        QueuePair accepted = accept();
        assertThat(passive.get(0).privateData()).hasSize(56).startsWith(PARAM.privateData());
        assertThat(active.get(0).privateData()).hasSize(196).startsWith(PARAM.privateData());
        assertThat(accepted.query().get(QpAttr.TIMEOUT)).isEqualTo(19);
        assertThat(accepted.query().get(QpAttr.SQ_PSN))
                .as("it sends from the REQ's PSN")
                .isEqualTo(rig.sent().stream()
                        .map(Rig.Sent::cm)
                        .filter(CmReq.class::isInstance)
                        .mapToInt(request -> ((CmReq) request).terms().startingPsn())
                        .sum());

        id.disconnect();
        rig.run(7 * SECOND);
        assertThat(accepted.state())
                .as("no DREP until the passive side disconnects too")
                .isEqualTo(QpState.RTS);
        passive.get(0).id().disconnect();
        rig.run(2047 * MILLISECOND);
        assertThat(seen(active)).containsExactly("ESTABLISHED", "DISCONNECTED");
        rig.run(2 * MILLISECOND);
        assertThat(seen(active)).endsWith("TIMEWAIT_EXIT");
        assertThat(seen(passive)).containsExactly("CONNECT_REQUEST", "ESTABLISHED", "DISCONNECTED", "TIMEWAIT_EXIT");
        assertThat(rig.cmExchange()).containsExactly("h1 REQ", "h2 REP", "h1 RTU", "h1 DREQ", "h1 DREQ", "h2 DREP");
    }

    @Test
    void nobodyListens() {
        listen(8);
        connect(PORT + 1);
        assertThat(rig.cmExchange()).containsExactly("h1 REQ", "h2 REJ 8");
        assertThat(seen(active)).containsExactly("REJECTED 8");
    }

    @Test
    void theListenerRejects() {
        listen(8);
        connect(PORT);
        passive.get(0).id().reject(new byte[] {9});
        rig.run(MILLISECOND);
        assertThat(seen(active)).containsExactly("REJECTED 28");
        assertThat(active.get(0).privateData()).hasSize(148).startsWith(9);
    }

    @Test
    void aSilentPeerGetsSixteenRequests() {
        listen(8, drop(PacketKind.CM_REQ).on("h1"));
        connect(PORT);
        rig.run(100 * SECOND);
        assertThat(Rig.gapsMs(rig.timesOf(CmReq.class))).isEqualTo(Collections.nCopies(15, 6144L));
        assertThat(seen(active)).containsExactly("UNREACHABLE -110");
    }

    @Test
    void onlyARepeatedRequestDrawsAnMraAndThatStretchesTheWait() {
        listen(8);
        connect(PORT);
        rig.run(75 * SECOND);
        accept();
        assertThat(rig.cmExchange())
                .containsExactly("h1 REQ", "h1 REQ", "h2 MRA", "h1 REQ", "h2 MRA", "h2 REP", "h1 RTU");
        assertThat(Rig.gapsMs(rig.timesOf(CmReq.class))).containsExactly(6144L, 67_584L);
        assertThat(seen(passive)).containsExactly("CONNECT_REQUEST", "ESTABLISHED");
    }

    @Test
    void aRepeatedReplyToABusyProcessDrawsAnMra() {
        listen(8);
        connect(PORT);
        AppContext client = rig.process("h1");
        client.busy(8 * SECOND, () -> {});
        accept();
        rig.run(9 * SECOND);
        assertThat(rig.cmExchange()).containsExactly("h1 REQ", "h2 REP", "h2 REP", "h1 MRA", "h1 RTU");
    }

    @Test
    void aLostRtuIsSentAgainForTheRepeatedReply() {
        listen(8, drop(PacketKind.CM_RTU).on("h1").with(DropFault::count, 1));
        connect(PORT);
        accept();
        rig.run(10 * SECOND);
        assertThat(rig.cmExchange()).containsExactly("h1 REQ", "h2 REP", "h1 RTU", "h2 REP", "h1 RTU");
        assertThat(Rig.gapsMs(rig.timesOf(CmRep.class))).containsExactly(4096L);
        assertThat(seen(passive)).containsExactly("CONNECT_REQUEST", "ESTABLISHED");
    }

    @Test
    void repliesToAnIdThatIsGoneGetNoAnswerAndRunOut() {
        listen(8, drop(PacketKind.CM_REJ).on("h1"));
        connect(PORT).destroy();
        accept();
        rig.run(70 * SECOND);
        assertThat(rig.timesOf(CmRep.class)).hasSize(16);
        assertThat(rig.timesOf(CmRej.class)).hasSize(1);
        assertThat(seen(passive)).containsExactly("CONNECT_REQUEST", "UNREACHABLE -110");
    }

    @Test
    void requestsBeyondTheBacklogAreDroppedInSilenceAndTakenWhenResent() {
        listen(2);
        AppContext server = rig.process("h2");
        server.busy(SECOND, () -> {});
        IntStream.range(0, 4).forEach(i -> connect(PORT));
        rig.run(2 * SECOND);
        assertThat(passive).hasSize(2);
        assertThat(rig.cmExchange()).containsOnly("h1 REQ");
        rig.run(5 * SECOND);
        assertThat(passive).hasSize(4);
    }

    @Test
    void aRequestAbandonedBeforeItIsAcceptedGivesEinvalAndNoEvent() {
        listen(8);
        connect(PORT).destroy();
        rig.run(MILLISECOND);
        assertThat(rig.cmExchange()).containsExactly("h1 REQ", "h1 REJ 4");
        assertThatThrownBy(this::accept).isInstanceOf(RdmaException.class).hasMessageStartingWith("EINVAL");
        assertThat(seen(passive)).containsExactly("CONNECT_REQUEST");
    }

    @Test
    void destroyingAnEstablishedIdSendsOneDreq() {
        listen(8, drop(PacketKind.CM_DREQ).on("h1"));
        CmId id = connect(PORT);
        accept();
        id.destroy();
        rig.run(100 * SECOND);
        assertThat(rig.timesOf(CmDreq.class)).hasSize(1);
        assertThat(rig.resultSoFar().count("connections.half_open")).isEqualTo(1);
    }

    @Test
    void anUnansweredDisconnectEndsWithATimeout() {
        listen(8, drop(PacketKind.CM_DREQ).on("h1"));
        CmId id = connect(PORT);
        accept();
        id.disconnect();
        rig.run(110 * SECOND);
        assertThat(rig.timesOf(CmDreq.class)).hasSize(16);
        assertThat(seen(active)).containsExactly("ESTABLISHED", "DISCONNECTED -110", "TIMEWAIT_EXIT");
    }

    @Test
    void aCrashedClientReusesItsQpnAndIsStale() {
        listen(8, crash().on("h1").at(SECOND).lasting(SECOND));
        connect(PORT);
        accept();
        rig.run(3 * SECOND);
        rig.newProcess("h1");
        connect(PORT);
        assertThat(rig.cmExchange())
                .containsExactly("h1 REQ", "h2 REP", "h1 RTU", "h1 REQ", "h2 REJ 10", "h2 DREQ", "h1 DREP");
        assertThat(seen(active)).containsExactly("REJECTED 10");
        assertThat(seen(passive)).endsWith("DISCONNECTED");
    }

    @Test
    void aReplyFromACrashedServersReusedQpnIsStale() {
        listen(8, crash().on("h2").at(SECOND).lasting(SECOND));
        connect(PORT);
        accept();
        rig.run(3 * SECOND);
        CmId listener = rig.newProcess("h2").createId(passive::add);
        listener.listen(PORT, 8);
        connect(PORT);
        accept();
        assertThat(rig.cmExchange()).endsWith("h1 REQ", "h2 REP", "h1 REJ 10", "h1 DREQ", "h2 DREP");
        assertThat(seen(passive)).endsWith("REJECTED 10");
    }

    @Test
    void anUnansweredPathQueryIsSentElevenTimes() {
        listen(8, drop(PacketKind.SA_PATH).on("h1"));
        resolve("h2", PORT);
        rig.run(3 * SECOND);
        assertThat(seen(active)).containsExactly("ADDR_RESOLVED", "ROUTE_ERROR -110");
        assertThat(Rig.gapsMs(rig.sent().stream()
                        .filter(packet -> packet.host().equals("h1"))
                        .map(Rig.Sent::time)
                        .toList()))
                .isEqualTo(Collections.nCopies(10, 200L));
    }

    @Test
    void thereIsNoPathToAHostThatTheManagerHasLost() {
        listen(8, portDown().on("h3").at(0));
        resolve("h3", PORT);
        assertThat(seen(active)).containsExactly("ADDR_RESOLVED", "ROUTE_ERROR -22");
    }

    @Test
    void dataThatOvertakesALostRtuEstablishesTheConnection() {
        listen(8, drop(PacketKind.CM_RTU).on("h1"));
        connect(PORT);
        accept();
        CmId id = passive.get(0).id();
        id.notifyEstablished();
        rig.run(100 * SECOND);
        assertThat(seen(passive)).containsExactly("CONNECT_REQUEST", "ESTABLISHED");
        assertThat(rig.timesOf(CmRep.class)).hasSize(1);
        assertFails(Errno.EISCONN, id::notifyEstablished);
    }

    @Test
    void aRejectThatComesBeforeTheReplyIsReadGivesAConnectError() {
        listen(8);
        connect(PORT);
        rig.process("h1").events().setPolled(true);
        accept();
        passive.get(0).id().destroy();
        rig.run(MILLISECOND);
        rig.process("h1").events().setPolled(false);
        rig.run(MILLISECOND);
        assertThat(seen(active)).containsExactly("CONNECT_ERROR -22", "REJECTED 28");
    }

    @Test
    void destroyingAListenerRefusesTheRequestsThatItHasNotRead() {
        rig = Rig.star();
        rig.process("h2").events().setPolled(true);
        CmId listener = rig.process("h2").createId(passive::add);
        listener.listen(PORT, 8);
        connect(PORT);
        listener.destroy();
        rig.run(MILLISECOND);
        assertThat(seen(active)).containsExactly("REJECTED 28");
        assertThat(rig.process("h2").events().poll()).isFalse();
    }

    @Test
    void removingTheDeviceEndsItsConnectionsButNotItsListeners() {
        listen(8);
        connect(PORT);
        QueuePair qp = accept();
        List<AsyncEvent> async = new ArrayList<>();
        rig.process("h2").device().onAsyncEvent(async::add);
        rig.inject(fault(DeviceRemoveFault.class).on("h2").lasting(SECOND));
        rig.run(MILLISECOND);

        assertThat(seen(passive)).endsWith("DEVICE_REMOVAL");
        assertThat(seen(active)).endsWith("DISCONNECTED");
        assertThat(async).map(AsyncEvent::type).containsExactly(AsyncEvent.Type.DEVICE_FATAL);
        assertFails(Errno.EIO, () -> qp.postRecv(1));
        assertFails(Errno.EIO, passive.get(0).id()::disconnect);
        assertFails(Errno.ENODEV, rig.process("h2")::device);
        qp.destroy();
        passive.get(0).id().destroy();

        rig.run(SECOND);
        connect(PORT);
        accept();
        assertThat(seen(active)).containsExactly("ESTABLISHED");
    }

    @Test
    void retriesThatRunOutAreTraced() {
        listen(8, drop(PacketKind.CM_REQ).on("h1"));
        connect(PORT);
        rig.run(100 * SECOND);
        assertThat(rig.events("h1", IcmTracepoint.MadSendErr.class))
                .map(TraceLines::of)
                .containsExactly("icm_mad_send_err: state=REQ_SENT completion status=RESP_TIMEOUT_ERR");
    }

    @Test
    void aPortHasOneListener() {
        listen(8);
        CmId second = rig.process("h2").createId(passive::add);
        assertThatThrownBy(() -> second.listen(PORT, 8)).hasMessageStartingWith("EADDRINUSE");
    }
}
