package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.MILLISECOND;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmasim.sim.wire.Payload;

/**
 * The data of an Identify Controller command.
 *
 * @param serviceTime how long the storage takes over a command. It travels in whole milliseconds in the vendor's area, and
 *     only lets a run tell slow storage from a stall.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
record Identity(int controller, String subsystem, long serviceTime) {

    private static final int CONTROLLER_AT = 78;
    private static final int NAME_AT = 768;
    private static final int VENDOR_AT = 3072;

    static long serviceTimeIn(Payload data) {
        return Command.allocate(Long.BYTES)
                        .put(data.slice(VENDOR_AT, Long.BYTES).toArray())
                        .getLong(0)
                * MILLISECOND;
    }

    Payload encode() {
        return Payload.wrap(Command.allocate(Command.IDENTIFY_BYTES)
                .putChar(CONTROLLER_AT, (char) controller)
                .put(NAME_AT, subsystem.getBytes(UTF_8))
                .putLong(VENDOR_AT, serviceTime / MILLISECOND)
                .array());
    }
}
