package io.rdmasim.sim.wire;

import java.util.function.Consumer;

/** Builds the MAD that carries a connection manager message. */
final class CmMad {
    private CmMad() {}

    static Mad of(int attribute, long transactionId, Consumer<BitWriter> body) {
        Mad mad = Mad.header(Mad.CLASS_CM, Mad.SEND, Mad.STATUS_OK, transactionId, attribute, 0);
        body.accept(mad.writer(Mad.HEADER_BYTES));
        return mad;
    }
}
