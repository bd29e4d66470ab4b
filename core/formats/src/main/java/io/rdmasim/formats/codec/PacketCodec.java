package io.rdmasim.formats.codec;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import io.rdmasim.api.Gid;
import io.rdmasim.api.GidEntry;
import io.rdmasim.proto.AtomicRecord;
import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.proto.PacketList;
import io.rdmasim.proto.PacketRecord;
import io.rdmasim.proto.PatternRecord;
import io.rdmasim.proto.RouteRecord;
import io.rdmasim.proto.SignalRecord;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.EthernetFrame;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.GlobalRoute;
import io.rdmasim.sim.wire.LinkSignal;
import io.rdmasim.sim.wire.ManagementSegment;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Encodes and decodes the records in which frames cross between processes. */
public final class PacketCodec {

    /** The limit on a stored payload's length. It is above any MTU. */
    private static final int MAX_PAYLOAD = 1 << 16;

    /** The GID types, indexed by the version of RoCE, with 0 for InfiniBand. */
    private static final List<GidEntry.Type> ROUTE_TYPES =
            List.of(GidEntry.Type.IB, GidEntry.Type.ROCE_V1, GidEntry.Type.ROCE_V2);

    private PacketCodec() {}

    public static void decode(LinkTraffic traffic, Consumer<Frame> consumer) throws InvalidProtocolBufferException {
        for (PacketRecord record : PacketList.parseFrom(traffic.getPackets()).getPacketsList()) {
            Frame frame = decode(record);
            frame.address(
                    traffic.getSourceNode(),
                    record.getSequence(),
                    traffic.getDestinationNode(),
                    record.getPort(),
                    record.getArrival());
            consumer.accept(frame);
        }
    }

    public static PacketRecord encode(Frame frame) {
        PacketRecord.Builder record = PacketRecord.newBuilder()
                .setArrival(frame.arrival())
                .setSequence(frame.sequence())
                .setFlight(frame.arrival() - frame.sentAt)
                .setPort(frame.port())
                .setSourceMac(frame.sourceMac)
                .setDestinationMac(frame.destinationMac)
                .setHops(frame.hops);
        if (frame.dropReason != null) {
            record.setDropReason(frame.dropReason.name()).setDropFault(frame.dropFault);
        }
        if (frame instanceof Packet packet) {
            addPacket(record, packet);
        } else if (frame instanceof EthernetFrame other) {
            addPayload(record.setEtherType(other.etherType), other.payload);
        } else if (frame instanceof LinkSignal signal) {
            record.setSignal(SignalRecord.newBuilder()
                    .setLane(signal.lane)
                    .setCredits(signal.credits)
                    .setFault(signal.fault));
        } else if (frame instanceof ManagementSegment segment) {
            addPayload(record.setSegment(SegmentCodec.encode(segment)), segment.payload);
        }
        return record.build();
    }

    private static void addPacket(PacketRecord.Builder record, Packet packet) {
        record.setOpcode(packet.opcode.code())
                .setSlid(packet.slid)
                .setDlid(packet.dlid)
                .setDestQp(packet.destQp)
                .setServiceLevel(packet.serviceLevel)
                .setLane(packet.lane)
                .setPsn(packet.psn)
                .setPkeyComplement(packet.pkey ^ Packet.DEFAULT_PKEY)
                .setAckRequest(packet.ackRequest)
                .setSolicited(packet.solicited)
                .setHasAlternatePath(!packet.migrated)
                .setQkey(packet.qkey)
                .setSourceQp(packet.sourceQp)
                .setSyndrome(packet.syndrome)
                .setMsn(packet.msn)
                .setRemoteAddress(packet.remoteAddress)
                .setRkey(packet.rkey)
                .setDmaLength(packet.dmaLength)
                .setImmediate(packet.immediate)
                .setIpId(packet.ipId)
                .setEcn(packet.ecn);
        addPayload(record, packet.payload);
        if (packet.atomic != null) {
            record.setAtomic(
                    AtomicRecord.newBuilder().setData(packet.atomic.data()).setCompare(packet.atomic.compare()));
        }
        GlobalRoute route = packet.global;
        if (route != null) {
            record.setRoute(RouteRecord.newBuilder()
                    .setRoceVersion(ROUTE_TYPES.indexOf(route.type()))
                    .setSourcePrefix(route.source().prefix())
                    .setSourceGuid(route.source().guid())
                    .setDestinationPrefix(route.destination().prefix())
                    .setDestinationGuid(route.destination().guid())
                    .setFlowLabel(route.flowLabel())
                    .setTrafficClass(route.trafficClass())
                    .setHopLimit(route.hopLimit())
                    .setUdpPort(route.udpPort()));
        }
    }

    private static void addPayload(PacketRecord.Builder record, Payload payload) {
        if (!payload.isPattern()) {
            record.setData(UnsafeByteOperations.unsafeWrap(payload.toArray()));
        } else if (payload.length() > 0) {
            record.setPattern(PatternRecord.newBuilder()
                    .setPattern(payload.pattern())
                    .setOffset(payload.offset())
                    .setLength(payload.length()));
        }
    }

    private static Frame decode(PacketRecord record) throws InvalidProtocolBufferException {
        try {
            SignalRecord signal = record.getSignal();
            Frame frame = record.hasSignal()
                    ? new LinkSignal(signal.getLane(), signal.getCredits(), signal.getFault())
                    : record.hasSegment()
                            ? SegmentCodec.decode(record.getSegment(), payload(record))
                            : record.getEtherType() == 0
                                    ? packet(record)
                                    : new EthernetFrame(0, 0, record.getEtherType(), payload(record));
            frame.sourceMac = record.getSourceMac();
            frame.destinationMac = record.getDestinationMac();
            frame.hops = record.getHops();
            frame.sentAt = record.getArrival() - record.getFlight();
            frame.dropReason = record.getDropReason().isEmpty() ? null : DropReason.valueOf(record.getDropReason());
            frame.dropFault = record.getDropFault();
            return frame;
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new InvalidProtocolBufferException("a packet is impossible: " + e.getMessage());
        }
    }

    private static Packet packet(PacketRecord record) {
        Packet packet =
                new Packet(Opcode.of(record.getOpcode()), record.getSlid(), record.getDlid(), record.getDestQp());
        packet.serviceLevel = record.getServiceLevel();
        packet.lane = record.getLane();
        packet.psn = record.getPsn();
        packet.pkey = record.getPkeyComplement() ^ Packet.DEFAULT_PKEY;
        packet.ackRequest = record.getAckRequest();
        packet.solicited = record.getSolicited();
        packet.migrated = !record.getHasAlternatePath();
        packet.qkey = record.getQkey();
        packet.sourceQp = record.getSourceQp();
        packet.syndrome = record.getSyndrome();
        packet.msn = record.getMsn();
        packet.remoteAddress = record.getRemoteAddress();
        packet.rkey = record.getRkey();
        packet.dmaLength = record.getDmaLength();
        packet.immediate = record.getImmediate();
        packet.ipId = record.getIpId();
        packet.ecn = record.getEcn();
        packet.payload = payload(record);
        if (record.hasAtomic()) {
            packet.atomic = new Packet.Atomic(
                    record.getAtomic().getData(), record.getAtomic().getCompare());
        } else if (packet.opcode.isAtomic() || packet.opcode.hasOldValue()) {
            throw new IllegalArgumentException("it is an atomic without operands");
        }
        if (record.hasRoute()) {
            RouteRecord route = record.getRoute();
            packet.global = new GlobalRoute(
                    ROUTE_TYPES.get(route.getRoceVersion()),
                    new Gid(route.getSourcePrefix(), route.getSourceGuid()),
                    new Gid(route.getDestinationPrefix(), route.getDestinationGuid()),
                    route.getFlowLabel(),
                    route.getTrafficClass(),
                    route.getHopLimit(),
                    route.getUdpPort());
        }
        return packet;
    }

    private static Payload payload(PacketRecord record) {
        PatternRecord pattern = record.getPattern();
        Objects.checkIndex(pattern.getLength(), MAX_PAYLOAD + 1);
        return record.hasData()
                ? Payload.wrap(record.getData().toByteArray())
                : record.hasPattern()
                        ? Payload.pattern(pattern.getPattern(), pattern.getOffset(), pattern.getLength())
                        : Payload.EMPTY;
    }
}
