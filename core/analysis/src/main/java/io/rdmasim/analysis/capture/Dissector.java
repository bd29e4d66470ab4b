package io.rdmasim.analysis.capture;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.TrafficClass;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the RDMA packet in a frame, under whatever link layer the capture has. It checks no CRC, as offloads leave them unset. */
final class Dissector {
    private static final int LINK_ETHERNET = 1;
    private static final int LINK_RAW_IP = 101;
    private static final int LINK_COOKED = 113;
    private static final int LINK_ERF = 197;
    private static final int LINK_IPV4 = 228;
    private static final int LINK_IPV6 = 229;
    private static final int LINK_INFINIBAND = 247;
    private static final int LINK_COOKED_V2 = 276;

    private static final int ERF_ETHERNET = 2;
    private static final int ERF_INFINIBAND = 21;

    private static final int IPV4 = 0x0800;
    private static final int IPV6 = 0x86dd;
    private static final int ROCE_V1 = 0x8915;
    private static final int MAC_CONTROL = 0x8808;
    private static final int VLAN = 0x8100;
    private static final int SERVICE_VLAN = 0x88a8;
    private static final int PAUSE = 0x0001;
    private static final int PRIORITY_PAUSE = 0x0101;

    private static final int UDP = 17;
    private static final int UDP_BYTES = 8;
    private static final int ROCE_PORT = 4791;
    private static final int GRH_BYTES = 40;
    private static final int CNP_INFINIBAND = 0x80;
    private static final int CNP_ROCE = 0x81;

    private static final Map<Integer, Opcode> OPCODES =
            Stream.of(Opcode.values()).collect(Collectors.toMap(Opcode::code, opcode -> opcode));

    /** What a frame turns out to be. */
    sealed interface Content {}

    record Rdma(RdmaPacket packet) implements Content {}

    /** A congestion notification packet. */
    record Cnp(Envelope envelope, int destQp) implements Content {}

    /** An Ethernet PAUSE or PFC frame, with a bit for each priority that it stops or lets go on. PAUSE is for all priorities. */
    record PauseFrame(String sender, int paused, int resumed, int quanta) implements Content {}

    /** A frame that is passed over, by the reason. */
    enum Skipped implements Content {
        OTHER_TRAFFIC,
        CUT_SHORT,
        UNKNOWN_OPCODE,
        UNKNOWN_LINK_TYPE
    }

    private final long number;
    private final long nanos;
    private int vantage;
    private int trafficClass;

    private Dissector(long number, long nanos, int device) {
        this.number = number;
        this.nanos = nanos;
        vantage = device;
    }

    static Content dissect(CapturedFrame frame, long number, long nanos) {
        return new Dissector(number, nanos, frame.device()).link(frame.linkType(), new Fields(frame.bytes(), 0));
    }

    private Content link(int linkType, Fields frame) {
        return switch (linkType) {
            case LINK_ETHERNET -> ethernet(frame);
            case LINK_RAW_IP, LINK_IPV4, LINK_IPV6 -> network(frame.bits(0, 4, 4) == 4 ? IPV4 : IPV6, frame);
            case LINK_COOKED -> {
                addToVantage(frame.get(0, 2));
                yield network(frame.get(14, 2), frame.from(16));
            }
            case LINK_COOKED_V2 -> {
                addToVantage(frame.get(5, 3));
                yield network(frame.get(0, 2), frame.from(20));
            }
            case LINK_ERF -> erf(frame);
            case LINK_INFINIBAND -> infiniband(frame);
            default -> Skipped.UNKNOWN_LINK_TYPE;
        };
    }

    private Content erf(Fields record) {
        Fields rest = record.from(16);
        // The top bit of the type, and of each extension header, says that another extension header follows.
        for (int more = record.bits(8, 7, 1); more == 1; rest = rest.from(8)) {
            more = rest.bits(0, 7, 1);
        }
        return switch (record.bits(8, 0, 7)) {
            case ERF_INFINIBAND -> infiniband(rest);
            case ERF_ETHERNET -> ethernet(rest.from(2));
            case Fields.CUT -> Skipped.CUT_SHORT;
            default -> Skipped.OTHER_TRAFFIC;
        };
    }

    private Content infiniband(Fields lrh) {
        if (!lrh.has(Packet.LRH_BYTES)) {
            return Skipped.CUT_SHORT;
        }
        // The LRH's next header is 2 for a BTH, and 3 for a GRH and then a BTH.
        int next = lrh.bits(1, 0, 2);
        int headers = Packet.LRH_BYTES + (next == 3 ? GRH_BYTES : 0);
        return next < 2
                ? Skipped.OTHER_TRAFFIC
                : transport(
                        Address.ofLid(lrh.get(6, 2)),
                        Address.ofLid(lrh.get(2, 2)),
                        0,
                        lrh.from(headers),
                        (lrh.get(4, 2) & 0x7ff) * 4 - headers);
    }

    private Content ethernet(Fields frame) {
        int control = frame.get(14, 2);
        if (frame.get(12, 2) != MAC_CONTROL || (control != PAUSE && control != PRIORITY_PAUSE)) {
            return network(frame.get(12, 2), frame.from(14));
        }
        int enabled = control == PAUSE ? TrafficClass.ALL_PRIORITIES : frame.get(17, 1);
        IntUnaryOperator quanta = priority -> frame.get(control == PAUSE ? 16 : 18 + 2 * priority, 2);
        if (enabled == Fields.CUT || quanta.applyAsInt(TrafficClass.PRIORITIES - 1) == Fields.CUT) {
            return Skipped.CUT_SHORT;
        }
        int paused = TrafficClass.setOf(TrafficClass.prioritiesIn(enabled)
                .filter(priority -> quanta.applyAsInt(priority) > 0)
                .boxed()
                .toList());
        return new PauseFrame(
                String.format(Locale.ROOT, "%012x", frame.getLong(6, 6)).replaceAll("..(?!$)", "$0:"),
                paused,
                enabled & ~paused,
                TrafficClass.prioritiesIn(paused).map(quanta).max().orElse(0));
    }

    private Content network(int outerType, Fields outer) {
        int type = outerType;
        Fields header = outer;
        while (type == VLAN || type == SERVICE_VLAN) {
            addToVantage(header.get(0, 2));
            type = header.get(2, 2);
            header = header.from(4);
        }
        return switch (type) {
            case IPV4 -> ipv4(header);
            case IPV6, ROCE_V1 -> ipv6(header, type == IPV6);
            case Fields.CUT -> Skipped.CUT_SHORT;
            default -> Skipped.OTHER_TRAFFIC;
        };
    }

    private Content ipv4(Fields ip) {
        if (!ip.has(20)) {
            return Skipped.CUT_SHORT;
        }
        boolean laterFragment = (ip.get(6, 2) & 0x1fff) != 0;
        addToVantage(ip.get(8, 1));
        trafficClass = ip.get(1, 1);
        return ip.get(9, 1) != UDP || laterFragment
                ? Skipped.OTHER_TRAFFIC
                : udp(
                        Address.of(Gid.ofIpv4((int) ip.getLong(12, 4))),
                        Address.of(Gid.ofIpv4((int) ip.getLong(16, 4))),
                        ip.get(4, 2),
                        ip.from(ip.bits(0, 0, 4) * 4));
    }

    /** Reads an IPv6 header, or the GRH of RoCE v1, which is laid out like one. */
    private Content ipv6(Fields ip, boolean overUdp) {
        if (!ip.has(GRH_BYTES)) {
            return Skipped.CUT_SHORT;
        }
        addToVantage(ip.get(7, 1));
        Address source = Address.of(ip.gid(8));
        Address destination = Address.of(ip.gid(24));
        if (!overUdp) {
            return transport(source, destination, 0, ip.from(GRH_BYTES), ip.get(4, 2));
        }
        trafficClass = ip.get(0, 2) >> 4 & TrafficClass.MAX;
        return ip.get(6, 1) == UDP ? udp(source, destination, 0, ip.from(GRH_BYTES)) : Skipped.OTHER_TRAFFIC;
    }

    private Content udp(Address source, Address destination, int ipId, Fields udp) {
        return switch (udp.get(2, 2)) {
            case ROCE_PORT -> transport(source, destination, ipId, udp.from(UDP_BYTES), udp.get(4, 2) - UDP_BYTES);
            case Fields.CUT -> Skipped.CUT_SHORT;
            default -> Skipped.OTHER_TRAFFIC;
        };
    }

    private Content transport(Address source, Address destination, int ipId, Fields bth, int length) {
        if (!bth.has(Packet.BTH_BYTES)) {
            return Skipped.CUT_SHORT;
        }
        Envelope envelope = new Envelope(number, nanos, source, destination, vantage, ipId, trafficClass);
        int code = bth.get(0, 1);
        if (code == CNP_ROCE || code == CNP_INFINIBAND) {
            return new Cnp(envelope, bth.get(5, 3));
        }
        Opcode opcode = OPCODES.get(code);
        return opcode == null ? Skipped.UNKNOWN_OPCODE : new Rdma(RdmaPacket.read(envelope, opcode, bth, length));
    }

    /** Mixes in a value that tells one place of capture from another. */
    private void addToVantage(int mark) {
        vantage = vantage * 31 + mark + 1;
    }
}
