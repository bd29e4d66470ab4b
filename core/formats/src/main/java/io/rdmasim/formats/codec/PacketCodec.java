package io.rdmasim.formats.codec;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import io.rdmasim.proto.LinkTraffic;
import io.rdmasim.proto.PacketList;
import io.rdmasim.proto.PacketRecord;
import io.rdmasim.proto.PatternRecord;
import io.rdmasim.sim.observe.DropReason;
import io.rdmasim.sim.wire.Opcode;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Payload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Packets to and from the records in which they cross processes. */
public final class PacketCodec {
    private static final Comparator<Packet> BY_LINK =
            Comparator.comparingInt(Packet::source).thenComparingInt(Packet::destination);

    private PacketCodec() {}

    /** Groups the packets by their two nodes, each group in the order given. Sorts the list. */
    public static List<LinkTraffic> encode(List<Packet> packets) {
        packets.sort(BY_LINK);
        List<LinkTraffic> traffic = new ArrayList<>();
        for (int from = 0, to = 0; from < packets.size(); from = to) {
            Packet first = packets.get(from);
            PacketList.Builder group = PacketList.newBuilder();
            for (; to < packets.size() && BY_LINK.compare(first, packets.get(to)) == 0; to++) {
                group.addPackets(encode(packets.get(to)));
            }
            traffic.add(LinkTraffic.newBuilder()
                    .setSourceNode(first.source())
                    .setDestinationNode(first.destination())
                    .setPackets(group.build().toByteString())
                    .build());
        }
        return traffic;
    }

    public static void decode(LinkTraffic traffic, Consumer<Packet> taker) throws InvalidProtocolBufferException {
        for (PacketRecord record : PacketList.parseFrom(traffic.getPackets()).getPacketsList()) {
            Packet packet = decode(record);
            packet.address(
                    traffic.getSourceNode(),
                    record.getSequence(),
                    traffic.getDestinationNode(),
                    record.getPort(),
                    record.getArrival());
            taker.accept(packet);
        }
    }

    public static PacketRecord encode(Packet packet) {
        PacketRecord.Builder record = PacketRecord.newBuilder()
                .setArrival(packet.arrival())
                .setSequence(packet.sequence())
                .setFlight(packet.arrival() - packet.sentAt)
                .setPort(packet.port())
                .setOpcode(packet.opcode.code())
                .setSlid(packet.slid)
                .setDlid(packet.dlid)
                .setDestQp(packet.destQp)
                .setPsn(packet.psn)
                .setAckRequest(packet.ackRequest)
                .setQkey(packet.qkey)
                .setSourceQp(packet.sourceQp)
                .setSyndrome(packet.syndrome)
                .setMsn(packet.msn)
                .setRemoteAddress(packet.remoteAddress)
                .setRkey(packet.rkey)
                .setDmaLength(packet.dmaLength)
                .setImmediate(packet.immediate);
        Payload payload = packet.payload;
        if (!payload.isPattern()) {
            record.setData(UnsafeByteOperations.unsafeWrap(payload.toArray()));
        } else if (payload.length() > 0) {
            record.setPattern(PatternRecord.newBuilder()
                    .setPattern(payload.pattern())
                    .setOffset(payload.offset())
                    .setLength(payload.length()));
        }
        if (packet.doom != null) {
            record.setDoom(packet.doom.name());
        }
        return record.build();
    }

    private static Packet decode(PacketRecord record) {
        Packet packet =
                new Packet(Opcode.of(record.getOpcode()), record.getSlid(), record.getDlid(), record.getDestQp());
        packet.sentAt = record.getArrival() - record.getFlight();
        packet.psn = record.getPsn();
        packet.ackRequest = record.getAckRequest();
        packet.qkey = record.getQkey();
        packet.sourceQp = record.getSourceQp();
        packet.syndrome = record.getSyndrome();
        packet.msn = record.getMsn();
        packet.remoteAddress = record.getRemoteAddress();
        packet.rkey = record.getRkey();
        packet.dmaLength = record.getDmaLength();
        packet.immediate = record.getImmediate();
        packet.doom = record.getDoom().isEmpty() ? null : DropReason.valueOf(record.getDoom());
        if (record.hasData()) {
            packet.payload = Payload.wrap(record.getData().toByteArray());
        } else if (record.hasPattern()) {
            PatternRecord pattern = record.getPattern();
            packet.payload = Payload.pattern(pattern.getPattern(), pattern.getOffset(), pattern.getLength());
        }
        return packet;
    }
}
