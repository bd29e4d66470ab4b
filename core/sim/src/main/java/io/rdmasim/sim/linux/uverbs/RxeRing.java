package io.rdmasim.sim.linux.uverbs;

import static io.rdmasim.sim.linux.UserMemory.PAGE_BYTES;

import io.rdmasim.sim.linux.RealMemory;
import io.rdmasim.sim.linux.UserMemory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An rxe_queue_buf in a program's memory: a header with two indexes, and a power of two of slots. One side produces
 * entries and the other consumes them. The kernel keeps its own index to itself, and never trusts the program's beyond
 * masking it.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
final class RxeRing {
    /** The size of mminfo, which tells the library what to map. */
    static final int INFO_BYTES = 16;

    private static final int PRODUCER_AT = 128;
    private static final int CONSUMER_AT = 256;
    private static final int SLOTS_AT = 384;

    /** The offset that the library passes to mmap. */
    final long offset;

    private final int mask;
    private final int slotShift;
    private final Runnable onMapped;
    private @Nullable RealMemory memory;
    private long address;

    /** The kernel's index: the producer's in a completion queue, and the consumer's in the others. */
    private int own;

    private int shownConsumer;

    RxeRing(long offset, int entries, int entryBytes, Runnable onMapped) {
        this.offset = offset;
        this.onMapped = onMapped;
        mask = 2 * Integer.highestOneBit(Math.max(1, entries)) - 1;
        slotShift = Integer.SIZE - Integer.numberOfLeadingZeros(entryBytes - 1);
    }

    long bytes() {
        return (SLOTS_AT + ((mask + 1L) << slotShift) + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    }

    /** Writes an mminfo at the buffer's position, and returns the buffer. */
    ByteBuffer describe(ByteBuffer out) {
        return out.putLong(offset).putInt((int) bytes()).putInt(0);
    }

    boolean isMapped() {
        return memory != null;
    }

    /** Sets up the header in memory that is all zeros. */
    void mapAt(RealMemory space, long start) {
        memory = space;
        address = start;
        write(address, UserMemory.newStruct(2 * Integer.BYTES).putInt(slotShift).putInt(mask));
        onMapped.run();
    }

    /** Stops using the memory, which the library is about to unmap. */
    void unmap() {
        memory = null;
    }

    /** Returns a value that changes whenever the program posts to the ring or takes from it. */
    long indexes() {
        ByteBuffer header = read(address + PRODUCER_AT, CONSUMER_AT - PRODUCER_AT + Integer.BYTES);
        return ((long) header.getInt(0) << Integer.SIZE) + header.getInt(CONSUMER_AT - PRODUCER_AT);
    }

    void produce(ByteBuffer entry) {
        write(slot(own), entry);
        own = (own + 1) & mask;
        writeIndex(PRODUCER_AT, own);
    }

    /** How many of the entries that the kernel has produced the program has yet to consume. */
    int unconsumed() {
        return (own - readIndex(CONSUMER_AT)) & mask;
    }

    /** Returns the entries that the program has yet to consume, oldest first. */
    List<ByteBuffer> takeBackUnconsumed(int entryBytes) {
        List<ByteBuffer> entries = new ArrayList<>();
        for (int left = unconsumed(); left > 0; left--) {
            entries.add(read(slot(own - left), entryBytes));
        }
        return entries;
    }

    /** How many of the entries that the program has produced the kernel has yet to consume. */
    int waiting() {
        return (readIndex(PRODUCER_AT) - own) & mask;
    }

    /** The address of the entry that {@link #consume} returns next. */
    long nextAddress() {
        return slot(own);
    }

    ByteBuffer consume() {
        ByteBuffer entry = read(slot(own), 1 << slotShift);
        own = (own + 1) & mask;
        return entry;
    }

    void discardWaiting() {
        own = (own + waiting()) & mask;
    }

    /**
     * Lets the program have this many entries waiting. The library takes a ring for full when its next slot is the
     * consumer's, so the index that it is shown is chosen to make the ring exactly as deep as the model's queue.
     */
    void allow(int entries) {
        int consumer = (own + entries + 1) & mask;
        if (consumer != shownConsumer && isMapped()) {
            shownConsumer = consumer;
            writeIndex(CONSUMER_AT, consumer);
        }
    }

    private long slot(int index) {
        return address + SLOTS_AT + ((long) (index & mask) << slotShift);
    }

    /** Reads the program's index. A ring that is not mapped is empty. */
    private int readIndex(int at) {
        ByteBuffer index = UserMemory.newStruct(Integer.BYTES);
        return memory != null && memory.read(address + at, index.array()) == Integer.BYTES ? index.getInt() : own;
    }

    private void writeIndex(int at, int index) {
        write(address + at, UserMemory.newStruct(Integer.BYTES).putInt(index));
    }

    private ByteBuffer read(long at, int length) {
        ByteBuffer bytes = UserMemory.newStruct(length);
        if (memory != null) {
            memory.read(at, bytes.array());
        }
        return bytes;
    }

    private void write(long at, ByteBuffer bytes) {
        if (memory != null) {
            memory.write(at, bytes.array());
        }
    }
}
