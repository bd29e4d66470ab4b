package io.rdmasim.sim.host.verbs;

import io.rdmasim.sim.wire.Payload;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A ring in memory that the rxe driver shares with its library. Each side has its own offset for the first slot, and
 * nothing checks that they agree.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
final class SharedRing {
    static final int DRIVER_OFFSET = 384;

    private static final int PRODUCER_AT = 128;
    private static final int CONSUMER_AT = 256;

    private final SparseMemory memory = new SparseMemory(0);
    private final int slots;
    private final int slotBytes;
    private final int writerOffset;
    private final int readerOffset;

    /** Creates a ring. The size and the number of slots are rounded up to powers of two, and one slot stays empty. */
    SharedRing(int entries, int entryBytes, int writerOffset, int readerOffset) {
        slots = 2 * Integer.highestOneBit(Math.max(1, entries));
        slotBytes = 2 * Integer.highestOneBit(entryBytes - 1);
        this.writerOffset = writerOffset;
        this.readerOffset = readerOffset;
    }

    int size() {
        return (index(PRODUCER_AT) - index(CONSUMER_AT)) & (slots - 1);
    }

    ByteBuffer newEntry() {
        return ByteBuffer.allocate(slotBytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Writes an entry, and returns its byte offset in the ring's memory. */
    long produce(ByteBuffer entry) {
        long at = writerOffset + (long) index(PRODUCER_AT) * slotBytes;
        memory.store(at, Payload.wrap(entry.array()));
        advance(PRODUCER_AT);
        return at;
    }

    /** Returns the byte offset that {@link #consume} will read next. */
    long nextToConsume() {
        return readerOffset + (long) index(CONSUMER_AT) * slotBytes;
    }

    ByteBuffer consume() {
        ByteBuffer entry = read(nextToConsume(), slotBytes);
        advance(CONSUMER_AT);
        return entry;
    }

    private int index(int at) {
        return read(at, Integer.BYTES).getInt();
    }

    private void advance(int at) {
        ByteBuffer next = ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        memory.store(at, Payload.wrap(next.putInt((index(at) + 1) & (slots - 1)).array()));
    }

    private ByteBuffer read(long at, int length) {
        return ByteBuffer.wrap(memory.load(at, length).toArray()).order(ByteOrder.LITTLE_ENDIAN);
    }
}
