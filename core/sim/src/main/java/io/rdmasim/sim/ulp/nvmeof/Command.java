package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.MILLISECOND;

import io.rdmasim.api.Sge;
import io.rdmasim.sim.wire.Payload;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A command capsule. Its data is always in the host's memory, behind a keyed SGL.
 *
 * @param namespace for a fabrics command, its type
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
record Command(int opcode, int namespace, int dword10, int dword11, int dword12, int id, Sge data) {
    static final int BYTES = 64;
    static final int BLOCK_BYTES = 512;
    static final int IDENTIFY_BYTES = 4096;

    // These are the opcodes of an I/O queue.
    static final int WRITE = 0x01;
    static final int READ = 0x02;
    // These are the opcodes of the admin queue.
    static final int IDENTIFY = 0x06;
    static final int SET_FEATURES = 0x09;
    static final int KEEP_ALIVE = 0x18;
    static final int FABRICS = 0x7f;
    // The types of fabrics command.
    static final int PROPERTY_SET = 0;
    static final int CONNECT = 1;
    static final int PROPERTY_GET = 4;
    // These are the offsets of the controller's properties.
    static final int CAPABILITIES = 0x00;
    static final int CONFIGURATION = 0x14;
    static final int STATUS = 0x1c;

    private static final byte USES_SGL = 0x40;
    private static final byte KEYED_BLOCK = 0x40;
    private static final int SGL_AT = 24;
    private static final int NUMBER_OF_QUEUES = 7;
    /**
     * The configuration that enables a controller, with submission entries of 64 bytes and completion entries of 16.
     */
    private static final int ENABLED = 0x46_0001;

    static Command connect(int queue, int depth, long keepAlive) {
        return of(FABRICS, CONNECT, queue << 16, depth - 1, (int) (keepAlive / MILLISECOND));
    }

    static Command get(int property) {
        return of(FABRICS, PROPERTY_GET, property == CAPABILITIES ? 1 : 0, property, 0);
    }

    static Command enable() {
        return of(FABRICS, PROPERTY_SET, 0, CONFIGURATION, ENABLED);
    }

    static Command identifyController() {
        return of(IDENTIFY, 0, 1, 0, 0);
    }

    static Command askForQueues(int count) {
        return of(SET_FEATURES, 0, NUMBER_OF_QUEUES, (count - 1) << 16 | (count - 1), 0);
    }

    static Command keepAlive() {
        return of(KEEP_ALIVE, 0, 0, 0, 0);
    }

    static Command io(boolean writes, int block, int bytes) {
        return of(writes ? WRITE : READ, 1, block, 0, bytes / BLOCK_BYTES - 1);
    }

    static Command decode(byte[] capsule) {
        ByteBuffer in = ByteBuffer.wrap(capsule).order(ByteOrder.LITTLE_ENDIAN);
        Sge data = new Sge(in.getLong(SGL_AT), in.getInt(SGL_AT + 8) & 0xff_ffff, in.getInt(SGL_AT + 11));
        return new Command(
                Byte.toUnsignedInt(in.get(0)),
                in.getInt(4),
                in.getInt(40),
                in.getInt(44),
                in.getInt(48),
                in.getChar(2),
                data);
    }

    /** Allocates a buffer that is little-endian, like all NVMe structures. */
    static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    Command in(int slot, Sge memory) {
        return new Command(opcode, namespace, dword10, dword11, dword12, slot, memory);
    }

    /** Whether the command transfers data to the target, which the lowest bit of its opcode or fabrics type says. */
    boolean bringsData() {
        return data.length() > 0 && ((opcode == FABRICS ? namespace : opcode) & 1) != 0;
    }

    /**
     * Returns the data of the command's blocks. Nothing is stored: each block holds a pattern that follows from its
     * number, so both ends can check it.
     */
    Payload blocks() {
        return Payload.pattern(1, Integer.toUnsignedLong(dword10) * BLOCK_BYTES, (dword12 + 1) * BLOCK_BYTES);
    }

    byte[] encode() {
        ByteBuffer out = allocate(BYTES)
                .put((byte) opcode)
                .put(USES_SGL)
                .putChar((char) id)
                .putInt(namespace);
        out.position(SGL_AT)
                .putLong(data.address())
                .putInt(data.length())
                .position(SGL_AT + 11)
                .putInt(data.lkey())
                .put(KEYED_BLOCK);
        return out.putInt(dword10).putInt(dword11).putInt(dword12).array();
    }

    private static Command of(int opcode, int namespace, int dword10, int dword11, int dword12) {
        return new Command(opcode, namespace, dword10, dword11, dword12, 0, new Sge(0, 0, 0));
    }
}
