package io.rdmasim.api;

import java.util.OptionalInt;

/** ibv_wc. After an error only {@code wrId}, {@code status} and {@code qpNumber} hold anything. */
public record WorkCompletion(
        long wrId,
        WcStatus status,
        Opcode opcode,
        int byteLength,
        int qpNumber,
        OptionalInt immediate,
        int sourceQp,
        int sourceLid) {

    /** ibv_wc_opcode. */
    public enum Opcode {
        SEND,
        RDMA_WRITE,
        RECV,
        RECV_RDMA_WITH_IMM
    }
}
