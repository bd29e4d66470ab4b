package io.rdmasim.sim.wire;

import io.rdmasim.api.Gid;
import io.rdmasim.api.GidEntry;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Decodes what {@link PacketEncoder} writes. It throws {@code IllegalArgumentException} for a frame that is truncated,
 * damaged or not an RDMA packet.
 */
public final class PacketDecoder {
    private PacketDecoder() {}

    /** Decodes an InfiniBand packet, from the LRH to the VCRC. */
    public static Packet infiniband(byte[] frame) {
        int end = frame.length - Packet.VCRC_BYTES;
        require(end >= Packet.LRH_BYTES + Packet.BTH_BYTES + Packet.ICRC_BYTES, "it is too short");
        require(littleEndian(frame).getShort(end) == Crc.variant(frame, end), "its VCRC is wrong");
        BitReader in = new BitReader(frame, 0);
        int lane = in.get(4);
        int serviceLevel = in.skip(4).get(4);
        boolean routed = in.skip(2).get(2) == PacketEncoder.LRH_THEN_GRH;
        int dlid = in.get(16);
        require(in.skip(5).get(11) * 4 == end, "its LRH gives another length");
        int slid = in.get(16);
        GlobalRoute route = routed ? readV6(frame, Packet.LRH_BYTES, GidEntry.Type.IB) : null;
        Packet packet = readTransport(frame, Packet.LRH_BYTES, route, end, slid, dlid);
        packet.lane = lane;
        packet.serviceLevel = serviceLevel;
        return packet;
    }

    /** Decodes a RoCE packet from an Ethernet frame without its FCS. */
    public static Packet roce(byte[] frame) {
        int at = Ethernet.HEADER_BYTES;
        require(frame.length >= at + Ip.V4_BYTES + Ip.UDP_BYTES, "it is too short");
        BitReader in = new BitReader(frame, 0);
        long destinationMac = in.mac();
        long sourceMac = in.mac();
        GlobalRoute route = switch (in.get(16)) {
            case Ethernet.IPV4 -> readV4(frame, at);
            case Ethernet.IPV6 -> readV6(frame, at, GidEntry.Type.ROCE_V2);
            case Ethernet.ROCE_V1 -> readV6(frame, at, GidEntry.Type.ROCE_V1);
            default -> throw new IllegalArgumentException("not a packet: its EtherType is not one of RoCE's");
        };
        // Use the length in the IP header, because a short frame may be padded.
        int end = at
                + (route.isIpv4()
                        ? new BitReader(frame, at + 2).get(16)
                        : GlobalRoute.GRH_BYTES + new BitReader(frame, at + 4).get(16));
        require(end <= frame.length, "it is shorter than its IP header says");
        Packet packet = readTransport(frame, at, route, end, Lid.NONE, Lid.NONE);
        packet.sourceMac = sourceMac;
        packet.destinationMac = destinationMac;
        packet.ecn = route.isRoceV2() ? TrafficClass.ecn(route.trafficClass()) : 0;
        packet.ipId = route.isIpv4() ? new BitReader(frame, at + 4).get(16) : 0;
        return packet;
    }

    private static GlobalRoute readV4(byte[] frame, int at) {
        require(Ip.checksum(frame, at, at + Ip.V4_BYTES, 0) == 0, "its IP checksum is wrong");
        BitReader in = new BitReader(frame, at);
        int trafficClass = in.skip(8).get(8);
        int ttl = in.skip(48).get(8);
        require(in.get(8) == Ip.UDP, "it is not UDP");
        return new GlobalRoute(
                GidEntry.Type.ROCE_V2,
                Gid.ofIpv4(in.skip(16).get(32)),
                Gid.ofIpv4(in.get(32)),
                0,
                trafficClass,
                ttl,
                readUdp(in));
    }

    private static GlobalRoute readV6(byte[] frame, int at, GidEntry.Type type) {
        require(frame.length >= at + GlobalRoute.GRH_BYTES + Ip.UDP_BYTES, "it is too short");
        boolean udp = type == GidEntry.Type.ROCE_V2;
        BitReader in = new BitReader(frame, at);
        int trafficClass = in.skip(4).get(8);
        int flowLabel = in.get(20);
        require(in.skip(16).get(8) == (udp ? Ip.UDP : PacketEncoder.GRH_THEN_BTH), "its next header is not RDMA's");
        int hopLimit = in.get(8);
        return new GlobalRoute(type, in.gid(), in.gid(), flowLabel, trafficClass, hopLimit, udp ? readUdp(in) : 0);
    }

    private static int readUdp(BitReader in) {
        int sourcePort = in.get(16);
        require(in.get(16) == PacketEncoder.ROCE_UDP_PORT, "it is not for RoCE's UDP port");
        return sourcePort;
    }

    private static Packet readTransport(
            byte[] frame, int networkAt, @Nullable GlobalRoute route, int end, int slid, int dlid) {
        int at = networkAt + (route == null ? 0 : route.headerBytes());
        int icrcAt = end - Packet.ICRC_BYTES;
        require(icrcAt >= at + Packet.BTH_BYTES, "it is too short");
        int icrc = route == null ? Crc.invariant(frame, icrcAt) : Crc.invariant(frame, networkAt, route, icrcAt);
        require(littleEndian(frame).getInt(icrcAt) == icrc, "its ICRC is wrong");

        BitReader in = new BitReader(frame, at);
        Opcode opcode = Opcode.of(in.get(8));
        boolean solicited = in.flag();
        boolean migrated = in.flag();
        int payloadBytes = icrcAt - at - Packet.BTH_BYTES - opcode.extensionBytes() - in.get(2);
        require(payloadBytes >= 0, "it is too short for its opcode");
        int pkey = in.skip(4).get(16);
        Packet packet = new Packet(opcode, slid, dlid, in.skip(8).get(24));
        packet.global = route;
        packet.solicited = solicited;
        packet.migrated = migrated;
        packet.pkey = pkey;
        packet.ackRequest = in.flag();
        packet.psn = in.skip(7).get(24);
        readExtensions(in, packet);
        packet.payload = in.bytes(payloadBytes);
        return packet;
    }

    private static void readExtensions(BitReader in, Packet packet) {
        Opcode opcode = packet.opcode;
        if (opcode.hasDeth()) {
            packet.qkey = in.get(32);
            packet.sourceQp = in.skip(8).get(24);
        }
        if (opcode.hasReth() || opcode.isAtomic()) {
            packet.remoteAddress = in.getLong();
            packet.rkey = in.get(32);
            packet.dmaLength = opcode.hasReth() ? in.get(32) : 0;
        }
        if (opcode.hasAeth()) {
            packet.syndrome = in.get(8);
            packet.msn = in.get(24);
        }
        if (opcode.isAtomic() || opcode.hasOldValue()) {
            packet.atomic = new Packet.Atomic(in.getLong(), opcode.isAtomic() ? in.getLong() : 0);
        }
        if (opcode.hasImmediate() || opcode.hasInvalidate()) {
            packet.immediate = in.get(32);
        }
    }

    private static ByteBuffer littleEndian(byte[] frame) {
        return ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static void require(boolean holds, String cause) {
        if (!holds) {
            throw new IllegalArgumentException("not a packet: " + cause);
        }
    }
}
