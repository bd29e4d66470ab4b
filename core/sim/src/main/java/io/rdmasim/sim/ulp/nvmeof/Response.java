package io.rdmasim.sim.ulp.nvmeof;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A response capsule. */
record Response(long result, int queue, int id, int status) {
    static final int BYTES = 16;
    static final int SUCCESS = 0;
    static final int INVALID_OPCODE = 0x01;
    static final int CONNECT_INVALID_PARAMETERS = 0x182;

    static Response decode(byte[] capsule) {
        ByteBuffer in = ByteBuffer.wrap(capsule).order(ByteOrder.LITTLE_ENDIAN);
        return new Response(in.getLong(0), in.getChar(10), in.getChar(12), in.getChar(14) >> 1);
    }

    byte[] encode() {
        return Command.allocate(BYTES)
                .putLong(result)
                .putChar((char) 0)
                .putChar((char) queue)
                .putChar((char) id)
                .putChar((char) (status << 1))
                .array();
    }
}
