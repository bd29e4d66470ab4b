package io.rdmasim.formats.codec;

import io.rdmasim.api.Gid;
import io.rdmasim.proto.SegmentRecord;
import io.rdmasim.sim.wire.ManagementSegment;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.TransportAddress;

/** The headers of the management network's segments, to and from their records. */
final class SegmentCodec {
    private SegmentCodec() {}

    static SegmentRecord encode(ManagementSegment segment) {
        return SegmentRecord.newBuilder()
                .setType(segment.type.name())
                .setSource(encode(segment.flow.from()))
                .setDestination(encode(segment.flow.to()))
                .setIncarnation(segment.flow.incarnation())
                .setAcknowledged(segment.acknowledged)
                .setWindowEnd(segment.windowEnd)
                .build();
    }

    /** Throws {@link IllegalArgumentException} for an unknown type. */
    static ManagementSegment decode(SegmentRecord record, Payload payload) {
        return new ManagementSegment(
                ManagementSegment.Type.valueOf(record.getType()),
                new ManagementSegment.Flow(
                        decode(record.getSource()), decode(record.getDestination()), record.getIncarnation()),
                record.getAcknowledged(),
                record.getWindowEnd(),
                payload);
    }

    private static SegmentRecord.Address encode(TransportAddress address) {
        return SegmentRecord.Address.newBuilder()
                .setHigh(address.ip().prefix())
                .setLow(address.ip().guid())
                .setPort(address.port())
                .build();
    }

    private static TransportAddress decode(SegmentRecord.Address address) {
        return new TransportAddress(new Gid(address.getHigh(), address.getLow()), address.getPort());
    }
}
