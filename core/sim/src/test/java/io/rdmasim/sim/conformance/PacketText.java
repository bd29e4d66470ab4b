package io.rdmasim.sim.conformance;

import io.rdmasim.sim.wire.CmMessage;
import io.rdmasim.sim.wire.CmRej;
import io.rdmasim.sim.wire.CmRep;
import io.rdmasim.sim.wire.CmReq;
import io.rdmasim.sim.wire.CmTerms;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.IpCmHeader;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Every field of a packet as text, with {@link Symbols} for the values that differ from run to run. */
final class PacketText {
    private final Symbols symbols;
    private final Predicate<Packet> holdsAddresses;

    /** The bytes of a payload that holds addresses cannot be compared, only their number. */
    PacketText(Symbols symbols, Predicate<Packet> holdsAddresses) {
        this.symbols = symbols;
        this.holdsAddresses = holdsAddresses;
    }

    String of(Recording.Seen seen) {
        Packet packet = seen.packet();
        GlobalRoute route = packet.route();
        StringJoiner text = new StringJoiner(" ").add(seen.from() + ":").add(packet.opcode.name());
        text.add("to=" + symbols.number("qp", packet.destQp))
                .add(symbols.psn(packet.isMad() ? "gsi" + seen.from() : "psn", packet.psn));
        text.add("ackreq=" + packet.ackRequest)
                .add("se=" + packet.solicited)
                .add("migreq=" + packet.migrated)
                .add("pkey=" + packet.pkey);
        text.add(symbols.of("ip", route.source()) + ">" + symbols.of("ip", route.destination()))
                .add(symbols.of("udp", route.udpPort()));
        text.add("qkey=" + packet.qkey).add("from=" + symbols.number("qp", packet.sourceQp));
        text.add("syndrome=" + packet.syndrome)
                .add("msn=" + packet.msn)
                .add("imm=" + packet.immediate)
                .add("dmalen=" + packet.dmaLength);
        if (packet.dmaLength > 0 || packet.opcode.isAtomic()) {
            text.add(symbols.address(seen.from().other(), packet.rkey, packet.remoteAddress));
        }
        if (packet.atomic != null) {
            text.add(packet.atomic.toString());
        }
        if (packet.isMad()) {
            Mad mad = Mad.in(packet);
            return text.add(symbols.of("tid", List.of(mad.transactionId())))
                    .add("modifier=" + mad.modifier())
                    .add(of(CmMessage.decode(mad)))
                    .toString();
        }
        return text.add(holdsAddresses.test(packet) ? packet.payload.toString() : bytes(packet.payload))
                .toString();
    }

    private String of(CmMessage message) {
        if (message instanceof CmReq request) {
            IpCmHeader header = IpCmHeader.decode(request.privateData());
            CmReq.Path path = request.path();
            boolean labelFromPorts = path.flowLabel()
                    == ((header.sourcePort() * 31L + (request.serviceId() & 0xffff)) & GlobalRoute.MAX_FLOW_LABEL);
            return words(
                    "REQ",
                    id(request.senderId()),
                    Long.toHexString(request.serviceId()),
                    symbols.of("guid", request.localGuid()),
                    of(request.terms()),
                    request.remoteResponseTimeout(),
                    request.localResponseTimeout(),
                    request.mtu(),
                    request.maxRetries(),
                    path.localLid(),
                    path.remoteLid(),
                    symbols.of("ip", path.localGid()),
                    symbols.of("ip", path.remoteGid()),
                    labelFromPorts,
                    path.rate(),
                    path.hopLimit(),
                    path.ackTimeout(),
                    symbols.of("ip", header.source()),
                    symbols.of("ip", header.destination()),
                    bytes(IpCmHeader.consumerData(request.privateData())));
        }
        if (message instanceof CmRep reply) {
            return words(
                    "REP",
                    id(reply.senderId()),
                    id(reply.receiverId()),
                    of(reply.terms()),
                    reply.targetAckDelay(),
                    symbols.of("guid", reply.localGuid()),
                    bytes(reply.privateData()));
        }
        if (message instanceof CmRej reject) {
            Object guid = reject.senderGuid() == 0 ? 0 : symbols.of("guid", reject.senderGuid());
            return words(
                    "REJ",
                    id(reject.senderId()),
                    id(reject.receiverId()),
                    reject.answers(),
                    reject.reason(),
                    guid,
                    bytes(reject.privateData()));
        }
        // The others are records of plain numbers.
        return Pattern.compile("(Id|Qpn)=(-?\\d+)")
                .matcher(message.toString())
                .replaceAll(field -> field.group(1) + "="
                        + symbols.number(field.group(1).equals("Id") ? "id" : "qp", Integer.parseInt(field.group(2))));
    }

    private String of(CmTerms terms) {
        return words(
                symbols.number("qp", terms.qpn()),
                symbols.psn("psn", terms.startingPsn()),
                "resp_res=" + terms.responderResources(),
                "init_depth=" + terms.initiatorDepth(),
                "retry=" + terms.retryCount(),
                "rnr_retry=" + terms.rnrRetryCount(),
                "flow_control=" + terms.flowControl(),
                "srq=" + terms.srq());
    }

    private String id(int id) {
        return symbols.number("id", id);
    }

    private static String bytes(Payload payload) {
        return payload + " " + Integer.toHexString(Arrays.hashCode(payload.toArray()));
    }

    private static String words(Object... values) {
        return Arrays.stream(values).map(String::valueOf).collect(Collectors.joining(" "));
    }
}
