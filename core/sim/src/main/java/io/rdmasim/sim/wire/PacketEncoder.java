package io.rdmasim.sim.wire;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.GidEntry;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Encodes a packet in its wire format. As in a capture, an Ethernet frame has no padding or FCS. */
public final class PacketEncoder {
    static final int LRH_THEN_BTH = 2;
    static final int LRH_THEN_GRH = 3;
    static final int GRH_THEN_BTH = 0x1b;
    static final int ROCE_UDP_PORT = 4791;

    private PacketEncoder() {}

    static byte[] encode(Packet packet) {
        GlobalRoute route = packet.global;
        int networkAt = packet.isRoce() ? Ethernet.HEADER_BYTES : Packet.LRH_BYTES;
        int transportAt = networkAt + (route == null ? 0 : route.headerBytes());
        int end = transportAt + packet.transportBytes();
        byte[] frame = new byte[packet.isRoce() ? end : end + Packet.VCRC_BYTES];
        writeLinkHeader(frame, packet);
        if (route != null) {
            writeNetworkHeader(frame, networkAt, packet);
        }
        if (route != null && route.type() == GidEntry.Type.ROCE_V2) {
            new BitWriter(frame, transportAt - Ip.UDP_BYTES)
                    .put(16, route.udpPort())
                    .put(16, ROCE_UDP_PORT)
                    .put(16, Ip.UDP_BYTES + (long) packet.transportBytes());
        }
        writeTransport(new BitWriter(frame, transportAt), packet);

        int icrcAt = end - Packet.ICRC_BYTES;
        ByteBuffer checksums = ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN);
        checksums.putInt(
                icrcAt, route == null ? Crc.invariant(frame, icrcAt) : Crc.invariant(frame, networkAt, route, icrcAt));
        if (!packet.isRoce()) {
            checksums.putShort(end, Crc.variant(frame, end));
        }
        return frame;
    }

    /**
     * Returns the 40 bytes that start a datagram's receive buffer: its GRH or IPv6 header, or 20 zeros and its IPv4
     * header (as execute in rxe_resp.c writes them).
     */
    public static Payload grh(Packet packet) {
        byte[] bytes = new byte[GlobalRoute.GRH_BYTES];
        writeNetworkHeader(bytes, packet.route().isIpv4() ? bytes.length - Ip.V4_BYTES : 0, packet);
        return Payload.wrap(bytes);
    }

    private static void writeLinkHeader(byte[] frame, Packet packet) {
        if (packet.isRoce()) {
            GlobalRoute route = packet.route();
            Ethernet.header(
                    frame,
                    packet,
                    route.type() == GidEntry.Type.ROCE_V1
                            ? Ethernet.ROCE_V1
                            : route.isIpv4() ? Ethernet.IPV4 : Ethernet.IPV6);
            return;
        }
        // LRH: VL, version, SL, next header, DLID, length in words without the VCRC, SLID.
        BitWriter out = new BitWriter(frame, 0)
                .put(4, packet.lane)
                .skip(4)
                .put(4, packet.serviceLevel)
                .skip(2);
        out.put(2, packet.global == null ? LRH_THEN_BTH : LRH_THEN_GRH).put(16, packet.dlid);
        out.skip(5).put(11, frame.length / 4).put(16, packet.slid);
    }

    private static void writeNetworkHeader(byte[] bytes, int at, Packet packet) {
        GlobalRoute route = packet.route();
        boolean udp = route.type() == GidEntry.Type.ROCE_V2;
        int length = packet.transportBytes() + (udp ? Ip.UDP_BYTES : 0);
        int hopsLeft = route.hopLimit() - (route.isEthernet() ? packet.hops : 0);
        int trafficClass =
                udp ? TrafficClass.of(TrafficClass.dscp(route.trafficClass()), packet.ecn) : route.trafficClass();
        if (route.isIpv4()) {
            Ip.writeV4(
                    bytes,
                    at,
                    trafficClass,
                    length,
                    packet.ipId,
                    hopsLeft,
                    Ip.UDP,
                    route.source(),
                    route.destination());
        } else {
            Ip.writeV6(
                    bytes,
                    at,
                    trafficClass,
                    length,
                    route.flowLabel(),
                    hopsLeft,
                    udp ? Ip.UDP : GRH_THEN_BTH,
                    route.source(),
                    route.destination());
        }
    }

    private static void writeTransport(BitWriter out, Packet packet) {
        Opcode opcode = packet.opcode;
        // BTH: opcode, solicited, migrated, pad count, version, P_Key, FECN, BECN, QP, acknowledge request, PSN.
        out.put(8, opcode.code()).flag(packet.solicited).flag(packet.migrated);
        out.put(2, -packet.payload.length() & 3)
                .skip(4)
                .put(16, packet.pkey)
                .skip(1)
                .flag(opcode == Opcode.CNP)
                .skip(6)
                .put(24, packet.destQp);
        out.flag(packet.ackRequest).skip(7).put(24, packet.psn);
        if (opcode.hasDeth()) {
            out.put(32, packet.qkey).skip(8).put(24, packet.sourceQp);
        }
        if (opcode.hasReth()) {
            out.put(64, packet.remoteAddress).put(32, packet.rkey).put(32, packet.dmaLength);
        }
        if (opcode.isAtomic()) {
            Packet.Atomic operands = requireNonNull(packet.atomic);
            out.put(64, packet.remoteAddress)
                    .put(32, packet.rkey)
                    .put(64, operands.data())
                    .put(64, operands.compare());
        }
        if (opcode.hasAeth()) {
            out.put(8, packet.syndrome).put(24, packet.msn);
        }
        if (opcode.hasOldValue()) {
            out.put(64, requireNonNull(packet.atomic).data());
        }
        if (opcode.hasImmediate() || opcode.hasInvalidate()) {
            out.put(32, packet.immediate);
        }
        out.bytes(packet.payload.length(), packet.payload);
    }
}
