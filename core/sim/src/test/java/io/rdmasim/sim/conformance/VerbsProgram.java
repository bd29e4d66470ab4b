package io.rdmasim.sim.conformance;

import io.rdmasim.api.Access;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.SharedReceiveQueue;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The program of the cases whose queue pairs are brought up by hand. */
final class VerbsProgram extends Program {
    private static final int ALL_ACCESS =
            Access.LOCAL_WRITE | Access.REMOTE_WRITE | Access.REMOTE_READ | Access.REMOTE_ATOMIC;
    private static final int FIRST_PSN = 0x100;
    private static final int QKEY = 0x1111_1111;
    private static final int IMMEDIATE = 0x1234_5678;
    private static final int SPOIL = 0x5500;

    private final QpType type;
    private final SharedReceiveQueue srq;
    private final ArrayDeque<MatchResult> operands = new ArrayDeque<>();
    private VerbsProgram peer;
    private int qkey = QKEY;
    private String listResult;
    private boolean wordSet;

    VerbsProgram(Stage stage, Side side, Recording recording) {
        super(
                stage,
                side,
                recording.parameters(),
                cqDepth(side, recording.parameters()),
                regionAccess(side, recording.parameters()));
        type = has("ud") ? QpType.UD : has("uc") ? QpType.UC : QpType.RC;
        srq = has("srq") && side == Side.B ? pd.createSrq(16, 1) : null;
        qp = pd.createQp(new QpInit(type, cq, cq, QpCapacity.of(16, 16), srq));
        QpAttributes init = QpAttributes.to(QpState.INIT).set(QpAttr.PORT, 1).set(QpAttr.PKEY_INDEX, 0);
        qp.modify(
                type == QpType.UD
                        ? init.set(QpAttr.QKEY, QKEY)
                        : init.set(QpAttr.ACCESS_FLAGS, side == Side.B ? parameter("qpacc", ALL_ACCESS) : ALL_ACCESS));
        recording
                .program()
                .forEach(line -> Pattern.compile("compare_add=(\\d+) swap=(\\d+)")
                        .matcher(line.text())
                        .results()
                        .forEach(operands::add));
        addSetUp();
        addSending();
        addLooking();
    }

    /** B stays in INIT where a case needs a peer that does not answer. */
    void meet(VerbsProgram other) {
        peer = other;
        if (side == Side.A || !(has("init") || has("flush"))) {
            qp.modify(receiving());
            QpAttributes sending = QpAttributes.to(QpState.RTS).set(QpAttr.SQ_PSN, FIRST_PSN);
            if (type == QpType.RC) {
                sending.set(QpAttr.TIMEOUT, parameter("timeout", 18)).set(QpAttr.RETRY_CNT, parameter("retry", 6));
                sending.set(QpAttr.RNR_RETRY, parameter("rnr", 6)).set(QpAttr.MAX_QP_RD_ATOMIC, 4);
            }
            qp.modify(sending);
        }
    }

    private static int cqDepth(Side side, Map<String, String> parameters) {
        return parameters.containsKey("overrun") && parameters.containsKey("sendside") == (side == Side.A) ? 4 : 64;
    }

    private static int regionAccess(Side side, Map<String, String> parameters) {
        return side == Side.B && parameters.containsKey("mracc")
                ? Integer.parseInt(parameters.get("mracc"))
                : ALL_ACCESS;
    }

    private void addSetUp() {
        on(
                "qpn=.*",
                line -> "qpn=0x%x %s addr=0x%x len=%s rkey=0x%x cqe=%s"
                        .formatted(qp.number(), qp.state(), memory.address(), BUFFER_BYTES, memory.rkey(), cq.depth()));
        call(
                "post_recv wr_id=(\\d+) with a bad lkey",
                line -> qp.postRecv(number(line, 1), new Sge(memory.address(), BUFFER_BYTES, memory.lkey() ^ SPOIL)));
        step(
                "(\\d+) receives posted",
                line -> IntStream.range(0, number(line, 1)).forEach(i -> qp.postRecv(101 + i, memory.sge(0, 64))));
        call("(\\d+) SRQ receives posted, srq_limit=(\\d+)", line -> {
            IntStream.range(0, number(line, 1)).forEach(i -> srq.postRecv(101 + i, memory.sge(0, 64)));
            srq.setLimit(number(line, 2));
        });
        call(
                "modify (\\w+)( again)?",
                line -> qp.modify(
                        line.group(1).equals("RTR") ? receiving() : QpAttributes.to(QpState.valueOf(line.group(1)))));
        call("destroy_qp", line -> qp.destroy());
        step("not polling the CQ|polling now", line -> {});
        step("next: (.*)", line -> qkey = line.group(1).equals("wrong qkey") ? 0x2222 : QKEY);
    }

    private void addSending() {
        step("post_send wr_id=(\\d+) (\\w+) len=(\\d+)( unsignaled)?", line -> {
            SendRequest request = request(number(line, 1), line.group(2), memory.sge(0, number(line, 3)));
            request = has("se") ? request.solicited() : request;
            qp.postSend(line.group(4) == null ? request : request.unsignalled());
        });
        step(
                "post_send list: wr_id=1 (\\w+) len=(\\d+) \\(faulty\\), wr_id=2 SEND len=64 \\(good, unsignaled\\)",
                line -> {
                    Sge local = new Sge(memory.address(), number(line, 2), memory.lkey() ^ (has("lkey") ? SPOIL : 0));
                    listResult = result(() -> qp.postSend(
                            request(1, line.group(1), local),
                            SendRequest.send(2, memory.sge(0, 64)).unsignalled()));
                });
        on("post_send -> .*", line -> "post_send -> " + listResult.replace("-1 errno=", ""));
    }

    private void addLooking() {
        on(
                "(buffer\\[0..8\\)|responder bytes .*) \\w+",
                line -> line.group(1) + " " + HexFormat.of().formatHex(memory.read(parameter("off", 0), 8)));
        on("(compare_add=.* returned) \\d+", line -> line.group(1) + " " + word());
        on("word=(\\d+)", line -> {
            if (!wordSet) {
                wordSet = true;
                memory.write(
                        0,
                        ByteBuffer.allocate(Long.BYTES)
                                .order(ByteOrder.LITTLE_ENDIAN)
                                .putLong(number(line, 1))
                                .array());
            }
            return "word=" + word();
        });
        // The identification, the checksum and the addresses are another host's, so they are held to our own packet.
        on(
                "first 40 bytes (\\w{48})\\w{4}(\\w{8})\\w{20}",
                line -> {
                    String ours = HexFormat.of().formatHex(memory.read(0, 40));
                    String sent = HexFormat.of()
                            .formatHex(stage.packets().get(0).packet().encode(), 14, 34);
                    return ours.endsWith(sent) && ours.matches(line.group(1) + "...." + line.group(2) + ".*")
                            ? line.group()
                            : ours;
                });
    }

    private SendRequest request(long wrId, String operation, Sge local) {
        long address = peer.memory.address() + parameter("off", 0);
        int rkey = peer.memory.rkey() ^ (has("rkey") ? SPOIL : 0);
        MatchResult atomic = operation.contains("_AND_") ? operands.poll() : null;
        return switch (operation) {
            case "SEND" ->
                type == QpType.UD
                        ? SendRequest.datagram(wrId, pd.createAh(path()), peer.qp.number(), qkey, local)
                        : SendRequest.send(wrId, local);
            case "SEND_WITH_IMM" -> SendRequest.send(wrId, local).withImmediate(IMMEDIATE);
            case "WRITE" -> SendRequest.write(wrId, address, rkey, local);
            case "WRITE_WITH_IMM" ->
                SendRequest.write(wrId, address, rkey, local).withImmediate(IMMEDIATE);
            case "READ" -> SendRequest.read(wrId, address, rkey, local);
            case "FETCH_AND_ADD" ->
                SendRequest.fetchAdd(wrId, address, rkey, atomic == null ? 1 : number(atomic, 1), local);
            case "CMP_AND_SWP" ->
                SendRequest.compareSwap(wrId, address, rkey, number(atomic, 1), number(atomic, 2), local);
            default -> throw new AssertionError(operation);
        };
    }

    private QpAttributes receiving() {
        QpAttributes attributes = QpAttributes.to(QpState.RTR);
        if (type != QpType.UD) {
            attributes
                    .path(path())
                    .set(QpAttr.PATH_MTU, 1024)
                    .set(QpAttr.DEST_QPN, peer.qp.number())
                    .set(QpAttr.RQ_PSN, FIRST_PSN);
        }
        return type == QpType.RC
                ? attributes.set(QpAttr.MAX_DEST_RD_ATOMIC, 4).set(QpAttr.MIN_RNR_TIMER, parameter("rnrtimer", 12))
                : attributes;
    }

    private AhAttributes path() {
        return AhAttributes.global(1, 0, peer.process.device().gids(1).get(1).gid(), 1);
    }

    private long word() {
        return ByteBuffer.wrap(memory.read(0, Long.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
    }
}
