package io.rdmasim.sim.ulp.nvmeof;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.sim.wire.Payload;
import java.nio.ByteBuffer;

/** The data of a Connect command. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
record ConnectData(int controller, String subsystem, String host) {
    static final int BYTES = 1024;
    static final int ANY_CONTROLLER = 0xffff;

    private static final int CONTROLLER_AT = 16;
    private static final int NAME_BYTES = 256;

    /** Returns the NQN of a subsystem. Subsystems are numbered from 1 on every target. */
    static String subsystemName(int number) {
        return "nqn.2016-06.io.spdk:cnode" + number;
    }

    static ConnectData decode(Payload data) {
        ByteBuffer in = Command.allocate(BYTES)
                .put(data.slice(0, Math.min(BYTES, data.length())).toArray());
        return new ConnectData(in.getChar(CONTROLLER_AT), nameAt(in, NAME_BYTES), nameAt(in, 2 * NAME_BYTES));
    }

    Payload encode() {
        ByteBuffer out = Command.allocate(BYTES).putChar(CONTROLLER_AT, (char) controller);
        return Payload.wrap(out.put(NAME_BYTES, subsystem.getBytes(UTF_8))
                .put(2 * NAME_BYTES, host.getBytes(UTF_8))
                .array());
    }

    private static String nameAt(ByteBuffer data, int at) {
        return new String(data.array(), at, NAME_BYTES, UTF_8).trim();
    }
}
