package io.rdmasim.api;

/** ibv_srq. */
public interface SharedReceiveQueue {
    void postRecv(long wrId, Sge... buffers);

    /** Asks for one SRQ_LIMIT_REACHED, when taking a receive leaves fewer than this. */
    void setLimit(int limit);

    /** 0 once the event has been raised. */
    int limit();

    /** EBUSY while a queue pair uses it. */
    void destroy();
}
