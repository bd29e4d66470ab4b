package io.rdmasim.api;

/** rdma_cm_id. The outcome of a call that takes time arrives as a {@link CmEvent}. */
public interface CmId {
    /**
     * rdma_bind_addr: keeps the id to one adapter. {@code address} is that adapter's IP address, its name such as {@code
     * mlx5_1}, or its full name such as {@code h3/mlx5_1}. It must come before {@link #listen} or {@link #resolveAddr}.
     *
     * @throws RdmaException EADDRNOTAVAIL if no adapter of this machine has the address; EINVAL if the id is in use
     */
    void bindAddr(String address);

    /**
     * The id's {@code verbs}: the adapter on which its queue pair must be made.
     *
     * @throws RdmaException EINVAL until the id is bound, has resolved its address, or comes from a request; ENODEV or EIO if that adapter has been removed
     */
    Device device();

    /**
     * rdma_listen, on the adapter that the id is bound to, or else on all. Requests beyond {@code backlog} unread ones are dropped; 1,024 is
     * the most, and what 0 means.
     */
    void listen(int port, int backlog);

    /** {@code host} is a host's name or an IP address. */
    void resolveAddr(String host, int port, long timeout);

    void resolveRoute(long timeout);

    /** Makes a queue pair which this id then moves through its states. An RC one starts in INIT, a UD one in RTS. */
    QueuePair createQp(ProtectionDomain pd, QpInit init);

    /** rdma_init_qp_attr: what takes a queue pair of your own to INIT, RTR or RTS. */
    QpAttributes attributesFor(QpState next);

    /** RDMA_OPTION_ID_ACK_TIMEOUT: overrides what the path's packet life time gives. */
    void setAckTimeout(int timeout);

    void setMinRnrTimer(int timer);

    void connect(ConnParam param);

    void accept(ConnParam param);

    void reject(byte[] privateData);

    /** rdma_establish: answers CONNECT_RESPONSE. */
    void establish();

    /** rdma_notify with COMM_EST: data has come, so the connection stands even if the RTU was lost. */
    void notifyEstablished();

    /** Moves the queue pair to ERR, then starts a disconnect or answers the peer's. */
    void disconnect();

    /**
     * Joins an IPv4 group such as 239.1.2.3. Resolve that address first. The id's queue pair is attached when
     * MULTICAST_JOIN is read.
     */
    void joinMulticast(String group);

    void leaveMulticast(String group);

    /** Tells the peer whatever the state calls for, without waiting. The queue pair is left to its owner. */
    void destroy();

    /** An id made for a connect request starts with its listener's handler. */
    void setHandler(CmEventHandler handler);
}
