package io.rdmasim.api;

/** ibv_qp. */
public interface QueuePair {
    /** The queue pair's number, which is unique on its adapter. */
    int number();

    /** The state that it is in now. An error can move it to ERR or SQE by itself. */
    QpState state();

    /** The capacity that the device granted, which may be more than was asked for. */
    QpCapacity capacity();

    /**
     * ibv_query_qp: the state, every number, and the paths if there are any.
     *
     * @throws RdmaException EINVAL if it was destroyed; EIO if the adapter was removed
     */
    QpAttributes query();

    /**
     * ibv_modify_qp. It changes everything or nothing.
     *
     * @throws RdmaException EINVAL if the transition is not allowed, if an attribute is missing, superfluous or out of
     *     range, or if the queue pair was destroyed; EIO if the adapter was removed
     */
    void modify(QpAttributes attributes);

    /**
     * ibv_post_send. It posts in order, and stops at the first request that is refused. In ERR a request is flushed.
     *
     * @throws RdmaException ENOMEM if the queue is full; EINVAL before RTS, or if a request does not suit the queue
     *     pair or its capacity; EFAULT if inline data is not in the process's memory; EIO if the adapter was removed
     */
    void postSend(SendRequest... requests);

    /**
     * ibv_post_recv. In ERR the request is flushed.
     *
     * @throws RdmaException ENOMEM if the queue is full; EINVAL in RESET, with a shared receive queue, or for too many
     *     buffers; EIO if the adapter was removed
     */
    void postRecv(long wrId, Sge... buffers);

    /**
     * ibv_attach_mcast: has a UD queue pair take a group's datagrams. They come only if the port has joined the group
     * too, as rdma_cm makes it do.
     *
     * @throws RdmaException EINVAL unless it is a UD queue pair and a multicast address; ENOMEM if the adapter's table
     *     is full
     */
    void attachMulticast(Gid group, int lid);

    /**
     * ibv_detach_mcast.
     *
     * @throws RdmaException EINVAL if it is not attached to the group
     */
    void detachMulticast(Gid group, int lid);

    /**
     * ibv_destroy_qp. Posted work is discarded without completions.
     *
     * @throws RdmaException EBUSY while it is attached to a group; EINVAL if it was destroyed already
     */
    void destroy();
}
