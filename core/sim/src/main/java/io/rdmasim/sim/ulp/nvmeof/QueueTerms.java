package io.rdmasim.sim.ulp.nvmeof;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The private data of a queue's REQ. */
record QueueTerms(int queue, int depth) {
    private static final int BYTES = 32;

    static QueueTerms decode(byte[] privateData) {
        ByteBuffer in = ByteBuffer.wrap(privateData).order(ByteOrder.LITTLE_ENDIAN);
        return new QueueTerms(in.getChar(2), in.getChar(4));
    }

    byte[] request() {
        return Command.allocate(BYTES)
                .putChar((char) 0)
                .putChar((char) queue)
                .putChar((char) depth)
                .putChar((char) (depth - 1))
                .array();
    }

    byte[] reply() {
        return Command.allocate(BYTES).putChar(2, (char) depth).array();
    }

    /** Returns the private data of a REJ which says that the target has no resources. */
    static byte[] refusal() {
        return Command.allocate(4).putChar(2, (char) 6).array();
    }
}
