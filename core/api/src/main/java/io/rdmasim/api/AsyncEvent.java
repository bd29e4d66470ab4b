package io.rdmasim.api;

import org.jspecify.annotations.Nullable;

/** ibv_async_event. It names at most one object, or a port; otherwise {@code port} is 0. */
public record AsyncEvent(
        Type type,
        @Nullable QueuePair qp,
        @Nullable CompletionQueue cq,
        @Nullable SharedReceiveQueue srq,
        int port) {
    /** ibv_event_type, in the order of its numbers. */
    public enum Type {
        CQ_ERR,
        QP_FATAL,
        QP_REQ_ERR,
        QP_ACCESS_ERR,
        COMM_EST,
        SQ_DRAINED,
        PATH_MIG,
        PATH_MIG_ERR,
        DEVICE_FATAL,
        PORT_ACTIVE,
        PORT_ERR,
        LID_CHANGE,
        PKEY_CHANGE,
        SM_CHANGE,
        SRQ_ERR,
        SRQ_LIMIT_REACHED,
        QP_LAST_WQE_REACHED,
        CLIENT_REREGISTER,
        GID_CHANGE
    }
}
