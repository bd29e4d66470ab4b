package io.rdmasim.sim.wire;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The RMPP header of one segment of an SA table, or of an acknowledgement.
 *
 * @param number the segment number, from 1; in an acknowledgement, the last segment received in order
 * @param extent the payload length in the first and last segment; in an acknowledgement, the end of the window
 */
public record RmppSegment(boolean isAck, boolean isLast, int number, int extent) {
    private static final int DATA_BYTES = Mad.BYTES - SaMad.RECORD_AT;

    /** Each segment repeats the SA header, which RMPP counts as payload. */
    private static final int CLASS_HEADER_BYTES = 20;

    private static final int HEADER_BYTES = 12;
    private static final int DATA = 1;
    private static final int ACK = 2;
    private static final int ACTIVE = 1;
    private static final int FIRST = 2;
    private static final int LAST = 4;

    /** Reads a MAD's RMPP header. Returns null if the MAD is not part of an RMPP transfer. */
    public static @Nullable RmppSegment of(Mad mad) {
        if (mad.managementClass() != Mad.CLASS_SA) {
            return null;
        }
        BitReader in = mad.reader(Mad.HEADER_BYTES + 1);
        int type = in.get(8);
        int flags = in.skip(5).get(3);
        return (flags & ACTIVE) == 0
                ? null
                : new RmppSegment(type == ACK, (flags & LAST) != 0, in.skip(8).get(32), in.get(32));
    }

    public static int countFor(Mad table) {
        return Math.max(1, (table.bytes.length - SaMad.RECORD_AT + DATA_BYTES - 1) / DATA_BYTES);
    }

    public static Mad cut(Mad table, int number) {
        int count = countFor(table);
        int from = SaMad.RECORD_AT + (number - 1) * DATA_BYTES;
        int length = Math.min(DATA_BYTES, table.bytes.length - from);
        int extent = number == 1
                ? table.bytes.length - SaMad.RECORD_AT + count * CLASS_HEADER_BYTES
                : number == count ? length + CLASS_HEADER_BYTES : 0;
        Mad segment = withHeader(table, DATA, (number == 1 ? FIRST : 0) | (number == count ? LAST : 0), number, extent);
        System.arraycopy(table.bytes, from, segment.bytes, SaMad.RECORD_AT, length);
        return segment;
    }

    /** Builds an acknowledgement. It has the segment's method with the response bit inverted (format_ack in Linux). */
    public static Mad acknowledge(Mad segment, int number, int windowEnd) {
        Mad ack = withHeader(segment, ACK, 0, number, windowEnd);
        ack.bytes[3] ^= (byte) Mad.RESPONSE;
        return ack;
    }

    /** Reassembles a table from all segments of a transfer. */
    public static Mad join(List<Mad> segments) {
        int rest = requireNonNull(of(segments.get(segments.size() - 1))).extent - CLASS_HEADER_BYTES;
        ByteBuffer table = ByteBuffer.allocate(SaMad.RECORD_AT + (segments.size() - 1) * DATA_BYTES + rest);
        table.put(segments.get(0).bytes, 0, SaMad.RECORD_AT);
        segments.forEach(segment -> table.put(segment.bytes, SaMad.RECORD_AT, Math.min(DATA_BYTES, table.remaining())));
        return new Mad(table.array());
    }

    private static Mad withHeader(Mad source, int type, int flags, int number, int extent) {
        Mad mad = new Mad(new byte[Mad.BYTES]);
        System.arraycopy(source.bytes, 0, mad.bytes, 0, SaMad.RECORD_AT);
        Arrays.fill(mad.bytes, Mad.HEADER_BYTES, Mad.HEADER_BYTES + HEADER_BYTES, (byte) 0);
        mad.writer(Mad.HEADER_BYTES)
                .put(8, 1)
                .put(8, type)
                .skip(5)
                .put(3, flags | ACTIVE)
                .skip(8)
                .put(32, number)
                .put(32, extent);
        return mad;
    }
}
