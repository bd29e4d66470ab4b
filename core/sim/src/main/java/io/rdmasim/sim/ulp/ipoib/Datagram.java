package io.rdmasim.sim.ulp.ipoib;

import io.rdmasim.api.Sge;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.wire.Payload;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A packet on an interface: an Ethertype, the first bytes of the payload, and zeros up to {@code length}. */
record Datagram(int type, Payload head, int length) {
    static final int IPV4 = 0x0800;
    static final int ARP = 0x0806;
    static final int HEADER_BYTES = 4;

    /** How many leading bytes are kept, which is enough for any protocol's headers. */
    private static final int LONGEST_HEAD = 64;

    /** Reads a datagram from a receive buffer, or returns null if it is shorter than the IPoIB header. */
    static @Nullable Datagram load(Mr buffers, long address, int bytes) {
        if (bytes < HEADER_BYTES) {
            return null;
        }
        int type =
                ByteBuffer.wrap(buffers.load(address, HEADER_BYTES).toArray()).getChar();
        return new Datagram(
                type,
                buffers.load(address + HEADER_BYTES, Math.min(bytes - HEADER_BYTES, LONGEST_HEAD)),
                bytes - HEADER_BYTES);
    }

    Sge store(Mr buffers, long offset) {
        Sge whole = buffers.sge(offset, HEADER_BYTES + length);
        ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + LONGEST_HEAD).putChar((char) type);
        head.copyTo(bytes.array(), HEADER_BYTES);
        buffers.store(whole.address(), Payload.wrap(bytes.array()));
        return whole;
    }
}
