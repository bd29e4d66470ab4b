package io.rdmasim.sim.wire;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** MADs of the SA class. A table is held as one MAD of any length until {@link RmppSegment} segments it. */
public final class SaMad {
    public static final int STATUS_NO_RESOURCES = 0x0100;
    public static final int STATUS_INVALID = 0x0200;
    public static final int STATUS_NO_RECORDS = 0x0300;
    public static final int STATUS_TOO_MANY_RECORDS = 0x0400;
    public static final int STATUS_TOO_FEW_COMPONENTS = 0x0600;

    static final int RECORD_AT = 56;

    /** The position of AttributeOffset, which follows the common header, the RMPP header and the SM_Key. */
    private static final int ATTRIBUTE_OFFSET_AT = 44;

    private static final int COMPONENTS_AT = 48;

    private SaMad() {}

    /** Builds a request. {@code components} is the component mask, with a bit for each field that is given. */
    public static Mad request(int method, long transactionId, int attribute, long components, Payload record) {
        return of(method, Mad.STATUS_OK, transactionId, attribute, components, List.of(record));
    }

    public static Mad response(Mad request, int status, List<Payload> records) {
        return of(
                request.responseMethod(),
                status,
                request.transactionId(),
                request.attribute(),
                components(request),
                records);
    }

    public static long components(Mad mad) {
        return mad.reader(COMPONENTS_AT).getLong();
    }

    /** Returns the MAD's single record, including the padding after it. */
    public static Payload record(Mad mad) {
        return mad.payload().slice(RECORD_AT, mad.bytes.length - RECORD_AT);
    }

    public static List<Payload> records(Mad table) {
        int size = recordBytes(table);
        return IntStream.range(0, size == 0 ? 0 : (table.bytes.length - RECORD_AT) / size)
                .mapToObj(index -> table.payload().slice(RECORD_AT + index * size, size))
                .toList();
    }

    /** Truncates a table to the whole records that fit into {@code length} bytes. */
    public static Mad cutTo(Mad table, int length) {
        int size = Math.max(1, recordBytes(table));
        return new Mad(Arrays.copyOf(
                table.bytes, RECORD_AT + (Math.min(length, table.bytes.length) - RECORD_AT) / size * size));
    }

    private static int recordBytes(Mad table) {
        return table.reader(ATTRIBUTE_OFFSET_AT).get(16) * Long.BYTES;
    }

    private static Mad of(
            int method, int status, long transactionId, int attribute, long components, List<Payload> records) {
        int words = records.isEmpty() ? 0 : (records.get(0).length() + Long.BYTES - 1) / Long.BYTES;
        Mad mad = Mad.header(Mad.CLASS_SA, method, status, transactionId, attribute, 0);
        if (method == Mad.GET_TABLE_RESPONSE) {
            mad = new Mad(Arrays.copyOf(mad.bytes, RECORD_AT + records.size() * words * Long.BYTES));
        }
        BitWriter out = mad.writer(ATTRIBUTE_OFFSET_AT)
                .put(16, mad.isResponse() ? words : 0)
                .skip(16)
                .put(64, components);
        records.forEach(record -> out.bytes(words * Long.BYTES, record));
        return mad;
    }
}
