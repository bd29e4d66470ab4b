package io.rdmasim.api;

/** rdma_cm_id. The outcome of a call that takes time arrives as a {@link CmEvent}. */
public interface CmId {
    /** rdma_bind_addr and rdma_listen. Requests beyond {@code backlog} unread ones are dropped; 1,024 is the most. */
    void listen(int port, int backlog);

    void resolveAddr(String host, int port);

    void resolveRoute(long timeout);

    /** Makes an RC queue pair in INIT, which this id then moves through its states. */
    QueuePair createQp(ProtectionDomain pd, QpInit init);

    /** RDMA_OPTION_ID_ACK_TIMEOUT: overrides what the path's packet life time gives. */
    void setAckTimeout(int timeout);

    void setMinRnrTimer(int timer);

    void connect(ConnParam param);

    void accept(ConnParam param);

    void reject(byte[] privateData);

    /** Moves the queue pair to ERR, then starts a disconnect or answers the peer's. */
    void disconnect();

    /** Tells the peer whatever the state calls for, without waiting. The queue pair is left to its owner. */
    void destroy();

    /** An id made for a connect request starts with its listener's handler. */
    void setHandler(CmEventHandler handler);
}
