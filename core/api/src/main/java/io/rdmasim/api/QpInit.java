package io.rdmasim.api;

import org.jspecify.annotations.Nullable;

/** ibv_qp_init_attr. With a shared receive queue the queue pair has none of its own. */
public record QpInit(
        QpType type,
        CompletionQueue sendCq,
        CompletionQueue recvCq,
        QpCapacity capacity,
        @Nullable SharedReceiveQueue srq) {
    /** One completion queue for both directions. */
    public static QpInit of(QpType type, CompletionQueue cq, QpCapacity capacity) {
        return new QpInit(type, cq, cq, capacity, null);
    }

    /** The same queue pair, taking its receives from a shared queue. */
    public QpInit withSrq(SharedReceiveQueue shared) {
        return new QpInit(type, sendCq, recvCq, capacity, shared);
    }
}
