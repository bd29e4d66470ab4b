package io.rdmasim.api;

/**
 * ibv_wc. After an error only {@code wrId}, {@code status} and {@code qpNumber} hold anything.
 *
 * @param byteLength of a datagram, with the 40 bytes that every receive buffer keeps for a GRH
 * @param word the immediate data or the invalidated key, as the flags say
 */
public record WorkCompletion(
        long wrId,
        WcStatus status,
        Opcode opcode,
        int byteLength,
        int qpNumber,
        int flags,
        int word,
        int sourceQp,
        int sourceLid) {
    /** In {@code flags}: the first 40 bytes of a datagram's buffer hold its GRH or IP header. */
    public static final int GRH = 1;

    public static final int WITH_IMMEDIATE = 2;
    public static final int WITH_INVALIDATE = 8;

    /** ibv_wc_opcode. */
    public enum Opcode {
        SEND,
        RDMA_WRITE,
        RDMA_READ,
        COMP_SWAP,
        FETCH_ADD,
        BIND_MW,
        LOCAL_INV,
        RECV,
        RECV_RDMA_WITH_IMM
    }

    /** Whether a flag such as {@link #WITH_IMMEDIATE} is set. */
    public boolean has(int flag) {
        return (flags & flag) != 0;
    }
}
