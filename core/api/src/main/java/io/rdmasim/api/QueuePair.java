package io.rdmasim.api;

/** ibv_qp. */
public interface QueuePair {
    int number();

    QpState state();

    /** What creating it granted. */
    QpCapacity capacity();

    /** ibv_query_qp: the state, every number, and the paths if there are any. */
    QpAttributes query();

    /** Changes everything or, with EINVAL, nothing. */
    void modify(QpAttributes attributes);

    /** Posts in order, and stops at the first that is refused: with ENOMEM if the queue is full. */
    void postSend(SendRequest... requests);

    void postRecv(long wrId, Sge... buffers);

    /** Has a UD queue pair take a group's datagrams. They come only if the port has joined the group too, as rdma_cm makes it do. */
    void attachMulticast(Gid group, int lid);

    void detachMulticast(Gid group, int lid);

    /** Discards posted work without completions. EBUSY while it is attached to a group. */
    void destroy();
}
