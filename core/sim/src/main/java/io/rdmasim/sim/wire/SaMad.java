package io.rdmasim.sim.wire;

import java.util.function.Consumer;

/** Starts a MAD of the subnet administrator's class, which holds one record. */
final class SaMad {
    /** After the common header come an RMPP header and the SM_Key. */
    private static final int ATTRIBUTE_OFFSET_AT = 44;

    private static final int RECORD_AT = 56;

    private SaMad() {}

    static Mad of(
            int method,
            int status,
            long transactionId,
            int attribute,
            int words,
            long components,
            Consumer<BitWriter> record) {
        Mad mad = Mad.header(Mad.CLASS_SA, method, status, transactionId, attribute, 0);
        record.accept(mad.writer(ATTRIBUTE_OFFSET_AT)
                .put(16, mad.isResponse() ? words : 0)
                .skip(16)
                .put(64, components));
        return mad;
    }

    static BitReader record(Mad mad) {
        return mad.reader(RECORD_AT);
    }
}
