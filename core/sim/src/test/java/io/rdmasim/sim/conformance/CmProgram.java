package io.rdmasim.sim.conformance;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.api.Access;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;

/** The program of the cases that use rdma_cm. It reads an event only where its log says that it did. */
final class CmProgram extends Program {
    private static final int PORT = 7471;

    private final List<CmId> ids = new ArrayList<>();
    private final Set<String> begun = new HashSet<>();
    private CmId current;
    private CmEvent lastEvent;
    private QueuePair separateQp;
    private String lastResult;

    CmProgram(Stage stage, Side side, Recording recording) {
        super(stage, side, recording.parameters(), 64, Access.LOCAL_WRITE);
        process.events().setPolled(true);
        addEvents();
        addCalls();
        on("id(\\d) qpn=.*", line -> "id%s qpn=0x%x state %s".formatted(line.group(1), qp.number(), qp.state()));
        on("qp RTS .*", line -> describe(qp.query()));
        step(
                "post_send wr_id=(\\d+) SEND len=(\\d+)",
                line -> qp.postSend(SendRequest.send(number(line, 1), memory.sge(0, number(line, 2)))));
        step("process exits", line -> stage.exit(side));
    }

    private void addEvents() {
        // The log does not tell of the calls that start the two resolutions.
        on("id(\\d) event (\\w+) .*", line -> {
            boolean first = begun.add(line.group(1) + line.group(2));
            if (first && line.group(2).equals("ADDR_RESOLVED")) {
                newId().resolveAddr(side.other().host, PORT, 2 * SECOND);
            } else if (first && line.group(2).equals("ROUTE_RESOLVED")) {
                current.resolveRoute(2 * SECOND);
            }
            return event();
        });
        on("no [A-Z_]+ within .*", line -> Optional.ofNullable(event()).orElse(line.group()));
        step("not reading events .*", line -> {});
    }

    private void addCalls() {
        step(
                "listening on port (\\d+) backlog=(\\d+)",
                line -> process.createId(event -> lastEvent = event).listen(number(line, 1), number(line, 2)));
        call(
                "rdma_resolve_addr (\\S+) timeout=(\\d+)",
                line -> newId().resolveAddr(line.group(1), PORT, number(line, 2) * MILLISECOND));
        call("rdma_create_qp", line -> qp = current.createQp(pd, QpInit.of(QpType.RC, cq, QpCapacity.of(16, 16))));
        call("rdma_init_qp_attr\\((\\w+)\\)", line -> current.attributesFor(QpState.valueOf(line.group(1))));
        step(
                "id(\\d) calling rdma_connect",
                line -> lastResult = result(() -> select(line).connect(param())));
        step("id(\\d) calling rdma_destroy_id", line -> lastResult = result(select(line)::destroy));
        on("(id(\\d) connects with .*)qp_num=.*", line -> {
            lastResult =
                    result(() -> current.connect(param().qpNumber(separateQp().number())));
            return line.group(1) + "qp_num=" + separateQp.number();
        });
        on("(rdma_connect|rdma_destroy_id) -> .*", line -> line.group(1) + " -> " + lastResult);
        call("rdma_connect again on the same id", line -> current.connect(param()));
        call("rdma_accept", line -> current.accept(param()));
        call(
                "rdma_accept \\(qp_num of a separate QP\\)",
                line -> current.accept(param().qpNumber(separateQp().number())));
        call(
                "rdma_reject( \\(.*\\))?",
                line -> current.reject((line.group(1) == null ? "no thanks" : "").getBytes(UTF_8)));
        call("rdma_establish", line -> current.establish());
        call("rdma_disconnect( again)?", line -> current.disconnect());
        call("id(\\d) rdma_disconnect", line -> select(line).disconnect());
    }

    private ConnParam param() {
        ConnParam param = new ConnParam().flowControl(true).retryCount(5);
        return side == Side.A
                ? param.privateData("hello".getBytes(UTF_8))
                        .responderResources(2)
                        .initiatorDepth(3)
                        .rnrRetryCount(6)
                : param.privateData("welcome".getBytes(UTF_8))
                        .responderResources(3)
                        .initiatorDepth(2)
                        .rnrRetryCount(4);
    }

    private CmId newId() {
        current = process.createId(event -> lastEvent = event);
        ids.add(current);
        return current;
    }

    private CmId select(MatchResult line) {
        current = ids.get(number(line, 1) - 1);
        return current;
    }

    private QueuePair separateQp() {
        if (separateQp == null) {
            separateQp = pd.createQp(QpInit.of(QpType.RC, cq, QpCapacity.of(16, 16)));
        }
        return separateQp;
    }

    private String event() {
        if (!process.events().poll()) {
            return null;
        }
        current = lastEvent.id();
        if (!ids.contains(current)) {
            ids.add(current);
        }
        String text =
                "id%s event %s status=%s".formatted(ids.indexOf(current) + 1, lastEvent.type(), lastEvent.status());
        ConnParam param = lastEvent.param();
        if (param.privateData().length > 0) {
            text += " private_data_len=%s \"%s\""
                    .formatted(param.privateData().length, new String(param.privateData(), UTF_8).replace("\0", ""));
        }
        if (lastEvent.type().name().matches("CONNECT_RE.*|ESTABLISHED")) {
            text +=
                    " responder_resources=%s initiator_depth=%s flow_control=%s retry_count=%s rnr_retry_count=%s qp_num=0x%x"
                            .formatted(
                                    param.responderResources(),
                                    param.initiatorDepth(),
                                    param.flowControl() ? 1 : 0,
                                    param.retryCount(),
                                    param.rnrRetryCount(),
                                    param.qpNumber());
        }
        return text;
    }

    private static String describe(QpAttributes qp) {
        return "qp %s path_mtu=%s timeout=%s retry_cnt=%s rnr_retry=%s min_rnr_timer=%s max_rd_atomic=%s max_dest_rd_atomic=%s access=0x%x sq_psn=%s rq_psn=%s hop_limit=%s"
                .formatted(
                        qp.state(),
                        qp.get(QpAttr.PATH_MTU),
                        qp.get(QpAttr.TIMEOUT),
                        qp.get(QpAttr.RETRY_CNT),
                        qp.get(QpAttr.RNR_RETRY),
                        qp.get(QpAttr.MIN_RNR_TIMER),
                        qp.get(QpAttr.MAX_QP_RD_ATOMIC),
                        qp.get(QpAttr.MAX_DEST_RD_ATOMIC),
                        qp.get(QpAttr.ACCESS_FLAGS),
                        qp.get(QpAttr.SQ_PSN),
                        qp.get(QpAttr.RQ_PSN),
                        qp.path().hopLimit());
    }
}
