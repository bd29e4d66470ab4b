package io.rdmasim.api;

/** ibv_srq. */
public interface SharedReceiveQueue {
    /**
     * ibv_post_srq_recv.
     *
     * @throws RdmaException ENOMEM if the queue is full; EINVAL for too many buffers; EIO if the adapter was removed
     */
    void postRecv(long wrId, Sge... buffers);

    /**
     * ibv_modify_srq: asks for one SRQ_LIMIT_REACHED, when taking a receive leaves fewer than this.
     *
     * @throws RdmaException EINVAL unless it is from 0 to the queue's depth
     */
    void setLimit(int limit);

    /** The limit that is armed, or 0 once its event has been raised. */
    int limit();

    /**
     * ibv_destroy_srq.
     *
     * @throws RdmaException EBUSY while a queue pair uses it; EINVAL if it was destroyed already
     */
    void destroy();
}
