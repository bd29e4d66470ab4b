package io.rdmasim.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** ibv_send_wr. It never changes: each option gives a new one. Requests are signalled unless said otherwise. */
public final class SendRequest {
    /** ibv_wr_opcode, with immediate data and remote invalidation left to the options. */
    public enum Operation {
        SEND,
        WRITE,
        READ,
        COMPARE_SWAP,
        FETCH_ADD,
        BIND_MW,
        LOCAL_INVALIDATE
    }

    /** What the options set. */
    public enum Flag {
        UNSIGNALLED,
        FENCE,
        SOLICITED,
        INLINE,
        WITH_IMMEDIATE,
        WITH_INVALIDATE
    }

    /** What an operation needs besides its buffers. */
    public sealed interface Target {}

    /** The memory of a WRITE, a READ or an atomic, and an atomic's operands. */
    public record Remote(long address, int rkey, long compare, long swapOrAdd) implements Target {}

    /** Where a datagram goes. A Q_Key with its top bit set stands for the sending queue pair's own. */
    public record Datagram(AddressHandle address, int qpNumber, int qkey) implements Target {}

    /** The part of a region that a window is to show, and the {@link Access} that it grants. */
    public record Binding(MemoryWindow window, MemoryRegion region, long offset, long length, int access)
            implements Target {}

    private final long wrId;
    private final Operation operation;
    private final List<Sge> buffers;
    private final @Nullable Target target;
    private final int flags;
    private final int word;

    private SendRequest(
            long wrId, Operation operation, List<Sge> buffers, @Nullable Target target, int flags, int word) {
        this.wrId = wrId;
        this.operation = operation;
        this.buffers = buffers;
        this.target = target;
        this.flags = flags;
        this.word = word;
    }

    /** A SEND on a connected queue pair. It takes a receive at the peer. */
    public static SendRequest send(long wrId, Sge... buffers) {
        return of(wrId, Operation.SEND, null, buffers);
    }

    /** A SEND on a UD queue pair. It must fit one packet. */
    public static SendRequest datagram(long wrId, AddressHandle address, int qpNumber, int qkey, Sge... buffers) {
        return of(wrId, Operation.SEND, new Datagram(address, qpNumber, qkey), buffers);
    }

    /** An RDMA WRITE of the buffers to the peer's memory. */
    public static SendRequest write(long wrId, long address, int rkey, Sge... buffers) {
        return of(wrId, Operation.WRITE, new Remote(address, rkey, 0, 0), buffers);
    }

    /** An RDMA READ from the peer's memory into the buffers. */
    public static SendRequest read(long wrId, long address, int rkey, Sge... buffers) {
        return of(wrId, Operation.READ, new Remote(address, rkey, 0, 0), buffers);
    }

    /**
     * An atomic compare and swap of 8 aligned bytes. The remote word, and the old value that lands in {@code result},
     * are little-endian.
     */
    public static SendRequest compareSwap(long wrId, long address, int rkey, long compare, long swap, Sge result) {
        return of(wrId, Operation.COMPARE_SWAP, new Remote(address, rkey, compare, swap), result);
    }

    /** An atomic fetch and add, with words as in {@link #compareSwap}. */
    public static SendRequest fetchAdd(long wrId, long address, int rkey, long add, Sge result) {
        return of(wrId, Operation.FETCH_ADD, new Remote(address, rkey, 0, add), result);
    }

    /** Binds a window of either type to part of a region. The region needs {@link Access#MW_BIND}. */
    public static SendRequest bind(
            long wrId, MemoryWindow window, MemoryRegion region, long offset, long length, int access) {
        return of(wrId, Operation.BIND_MW, new Binding(window, region, offset, length, access));
    }

    /** Revokes a type 2 window, once all earlier requests have completed. */
    public static SendRequest invalidate(long wrId, int rkey) {
        return new SendRequest(wrId, Operation.LOCAL_INVALIDATE, List.of(), null, 0, rkey);
    }

    /** Adds immediate data to a SEND or a WRITE. A WRITE then takes a receive at the peer. */
    public SendRequest withImmediate(int value) {
        return with(Flag.WITH_IMMEDIATE, value);
    }

    /** On an RC SEND: revokes one of the peer's type 2 windows. */
    public SendRequest withInvalidate(int rkey) {
        return with(Flag.WITH_INVALIDATE, rkey);
    }

    /** Makes the request give a completion only if it fails. */
    public SendRequest unsignalled() {
        return with(Flag.UNSIGNALLED, word);
    }

    /** Makes the request start only when all earlier READs and atomics have completed. */
    public SendRequest fenced() {
        return with(Flag.FENCE, word);
    }

    /**
     * Makes the request raise an event at a peer that has asked only for {@linkplain CompletionQueue#requestSolicitedNotify
     * solicited} ones.
     */
    public SendRequest solicited() {
        return with(Flag.SOLICITED, word);
    }

    /** Has the request's bytes copied when it is posted. Their keys are then not checked. */
    public SendRequest inline() {
        return with(Flag.INLINE, word);
    }

    /** The caller's own number, which the completion gives back. */
    public long wrId() {
        return wrId;
    }

    /** What the request does. */
    public Operation operation() {
        return operation;
    }

    /** The local buffers, in order. */
    public List<Sge> buffers() {
        return buffers;
    }

    /** What the operation needs besides its buffers; null for a connected SEND and for an invalidation. */
    public @Nullable Target target() {
        return target;
    }

    /** Whether an option is set. */
    public boolean has(Flag flag) {
        return (flags & bit(flag)) != 0;
    }

    /** The immediate data, or the key to invalidate. */
    public int word() {
        return word;
    }

    private static SendRequest of(long wrId, Operation operation, @Nullable Target target, Sge... buffers) {
        return new SendRequest(wrId, operation, List.of(buffers), target, 0, 0);
    }

    private SendRequest with(Flag flag, int newWord) {
        return new SendRequest(wrId, operation, buffers, target, flags | bit(flag), newWord);
    }

    @SuppressWarnings("EnumOrdinal") // Bits of a private field.
    private static int bit(Flag flag) {
        return 1 << flag.ordinal();
    }
}
