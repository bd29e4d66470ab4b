package io.rdmasim.sim.conformance;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.Access;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.CmId;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import io.rdmasim.sim.wire.CmMessage;
import io.rdmasim.sim.wire.CmRep;
import io.rdmasim.sim.wire.CmReq;
import io.rdmasim.sim.wire.CmTerms;
import io.rdmasim.sim.wire.IpCmHeader;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * For the tools that are not built in, whose calls were not logged: it makes the connection, and posts the work requests,
 * that the capture shows. What follows from those is left to the hosts.
 */
final class TrafficReplay {
    private static final int REGION_BYTES = 1 << 20;
    private static final int DEPTH = 512;

    private final Stage stage;
    private final List<Recording.Seen> recorded;
    private final Map<Side, End> ends = new EnumMap<>(Side.class);

    private final class End {
        final AppContext process;
        final ProtectionDomain pd;
        final CompletionQueue cq;
        final Map<Integer, MemoryRegion> regions = new HashMap<>();
        CmId id;
        QueuePair qp;

        End(Side side) {
            process = stage.process(side);
            pd = process.device().allocPd();
            cq = process.device().createCq(4 * DEPTH);
        }

        void createQp() {
            qp = id.createQp(pd, QpInit.of(QpType.RC, cq, QpCapacity.of(DEPTH, DEPTH)));
            MemoryRegion buffer = pd.regMr(REGION_BYTES, Access.LOCAL_WRITE);
            IntStream.range(0, DEPTH).forEach(i -> qp.postRecv(i, buffer.sge(0, REGION_BYTES)));
        }
    }

    TrafficReplay(Stage stage, Recording recording) throws IOException {
        this.stage = stage;
        recorded = recording.packets();
        Arrays.stream(Side.values()).forEach(side -> ends.put(side, new End(side)));
        connect((CmReq) CmMessage.decode(Mad.in(recorded.get(0).packet())), (CmRep)
                CmMessage.decode(Mad.in(recorded.get(1).packet())));
        long start = stage.now();
        for (int i = 0; i < recorded.size(); i++) {
            Recording.Seen seen = recorded.get(i);
            if (isRequest(seen) && seen.packet().opcode.isFirst()) {
                stage.runUntil(Math.max(stage.now(), start + seen.time()));
                List<Packet> message = messageFrom(i);
                // A request that nothing answered met a queue pair that its program had shut down.
                if (!recording.isCut() && !isAnswered(seen.from(), message.get(message.size() - 1))) {
                    ends.get(seen.from().other()).qp.modify(QpAttributes.to(QpState.ERR));
                }
                post(seen.from(), message);
            }
        }
        stage.run(5 * MILLISECOND);
    }

    /** Such as "B disconnect, A disconnect": steps a while apart. "AB" acts on both at the same instant. */
    void end(String steps) {
        for (String step : steps.split(", ", -1)) {
            for (char side : step.substring(0, step.indexOf(' ')).toCharArray()) {
                CmId id = ends.get(Side.valueOf(String.valueOf(side))).id;
                if (step.endsWith("disconnect")) {
                    id.disconnect();
                } else {
                    id.destroy();
                }
            }
            stage.run(5 * MILLISECOND);
        }
    }

    private void connect(CmReq request, CmRep reply) {
        End a = ends.get(Side.A);
        End b = ends.get(Side.B);
        int port = (int) request.serviceId() & 0xffff;
        b.process.createId(event -> b.id = event.id()).listen(port, 0);
        a.id = a.process.createId(event -> {});
        List<Runnable> steps = List.of(
                () -> a.id.resolveAddr(Side.B.host, port, SECOND),
                () -> a.id.resolveRoute(SECOND),
                a::createQp,
                () -> a.id.connect(param(request.terms(), IpCmHeader.consumerData(request.privateData()))),
                b::createQp,
                () -> b.id.accept(param(reply.terms(), reply.privateData())));
        for (Runnable step : steps) {
            step.run();
            stage.run(2 * MILLISECOND);
        }
    }

    private static ConnParam param(CmTerms terms, Payload privateData) {
        return new ConnParam()
                .responderResources(terms.responderResources())
                .initiatorDepth(terms.initiatorDepth())
                .retryCount(terms.retryCount())
                .rnrRetryCount(terms.rnrRetryCount())
                .flowControl(terms.flowControl())
                .privateData(privateData.toArray());
    }

    private void post(Side side, List<Packet> message) {
        End own = ends.get(side);
        End peer = ends.get(side.other());
        Packet first = message.get(0);
        Packet last = message.get(message.size() - 1);
        byte[] bytes = Payload.concat(
                        message.stream().map(packet -> packet.payload).toList())
                .toArray();
        MemoryRegion source = own.pd.regMr(REGION_BYTES, 0);
        source.write(0, bytes);
        if (first.opcode.isSend()) {
            own.qp.postSend(SendRequest.send(0, source.sge(0, bytes.length)));
            return;
        }
        MemoryRegion target = peer.regions.computeIfAbsent(
                first.rkey, unused -> peer.pd.regMr(REGION_BYTES, Access.LOCAL_WRITE | Access.REMOTE_WRITE));
        long lowest = recorded.stream()
                .map(Recording.Seen::packet)
                .filter(packet -> packet.rkey == first.rkey)
                .mapToLong(packet -> packet.remoteAddress)
                .min()
                .orElseThrow();
        SendRequest write = SendRequest.write(
                0, target.address() + first.remoteAddress - lowest, target.rkey(), source.sge(0, first.dmaLength));
        own.qp.postSend(last.opcode.hasImmediate() ? write.withImmediate(last.immediate) : write);
    }

    /** As much of it as the capture holds. */
    private List<Packet> messageFrom(int index) {
        List<Packet> message = new ArrayList<>();
        for (Recording.Seen seen : recorded.subList(index, recorded.size())) {
            if (isRequest(seen) && seen.from() == recorded.get(index).from()) {
                message.add(seen.packet());
                if (seen.packet().opcode.isLast()) {
                    break;
                }
            }
        }
        return message;
    }

    private boolean isAnswered(Side sender, Packet request) {
        return recorded.stream()
                .anyMatch(seen ->
                        seen.from() != sender && seen.packet().opcode.isResponse() && seen.packet().psn == request.psn);
    }

    private static boolean isRequest(Recording.Seen seen) {
        return !seen.packet().isMad() && !seen.packet().opcode.isResponse();
    }
}
