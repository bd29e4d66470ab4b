package io.rdmasim.api;

/** rdma_event_channel. An event takes effect when it is read, not when the kernel raises it. */
public interface EventChannel {
    /** rdma_create_id. */
    CmId createId(PortSpace space, CmEventHandler handler);

    /** A process reads events as they come, unless it is set to poll. They then wait for {@link #poll}. */
    void setPolled(boolean polled);

    /** rdma_get_cm_event without blocking: gives the oldest event to its handler. False if there was none. */
    boolean poll();
}
