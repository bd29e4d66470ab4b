package io.rdmasim.api;

/**
 * rdma_cm_id. The outcome of a call that takes time arrives as a {@link CmEvent}. After its adapter has been
 * removed, a call other than {@link #destroy} fails with EIO or EINVAL.
 */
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
     * rdma_listen, on the adapter that the id is bound to, or else on all. Requests are dropped while {@code backlog}
     * of them are unread. The most is 1,024, which is also what 0 means.
     *
     * @throws RdmaException EADDRINUSE if the port is taken; EINVAL if it is not from 1 to 65,535, or if the id is in
     *     use
     */
    void listen(int port, int backlog);

    /**
     * rdma_resolve_addr, which ends in ADDR_RESOLVED or ADDR_ERROR. {@code host} is a machine's name, an adapter's name
     * or an IP address. An id that is not bound takes the local adapter that has the same name as the destination's, or
     * else {@link AppContext#device}.
     *
     * @throws RdmaException EINVAL if the id is in use; EADDRNOTAVAIL if every ephemeral port is taken
     */
    void resolveAddr(String host, int port, long timeout);

    /**
     * rdma_resolve_route, which ends in ROUTE_RESOLVED or ROUTE_ERROR. On InfiniBand it asks the subnet administrator.
     *
     * @throws RdmaException EINVAL unless the address is resolved; EAGAIN if the port knows no subnet manager yet
     */
    void resolveRoute(long timeout);

    /**
     * rdma_create_qp: makes a queue pair which this id then moves through its states. An RC one starts in INIT, a UD
     * one in RTS.
     *
     * @throws RdmaException EINVAL if the id has a queue pair or no adapter yet, if the type does not suit its port
     *     space, if {@code pd} is of another adapter, or if the peer has withdrawn its request; otherwise as {@link
     *     ProtectionDomain#createQp}
     */
    QueuePair createQp(ProtectionDomain pd, QpInit init);

    /**
     * rdma_init_qp_attr: the attributes that take a queue pair of your own to INIT, RTR or RTS.
     *
     * @throws RdmaException EINVAL if the connection has not come far enough, or has been rejected or has timed out
     */
    QpAttributes attributesFor(QpState next);

    /**
     * RDMA_OPTION_ID_ACK_TIMEOUT: sets the ACK timeout to 4.096 us times 2 to this power, in place of what the path
     * gives.
     *
     * @throws RdmaException EINVAL unless it is from 0 to 31 and the id is in the TCP port space
     */
    void setAckTimeout(int timeout);

    /**
     * RDMA_OPTION_ID_TOS: sets the {@linkplain AhAttributes#withTrafficClass traffic class} of the route that {@link
     * #resolveRoute} finds on RoCE. The passive side uses the class that the request names.
     *
     * @throws RdmaException EINVAL unless it is from 0 to 255
     */
    void setTypeOfService(int tos);

    /**
     * rdma_set_min_rnr_timer: the code of the wait that this side's RNR NAKs ask for.
     *
     * @throws RdmaException EINVAL unless it is from 0 to 31 and the id is in the TCP port space
     */
    void setMinRnrTimer(int timer);

    /**
     * rdma_connect. It ends in ESTABLISHED, or in CONNECT_RESPONSE for an id without a queue pair, or else in REJECTED,
     * UNREACHABLE or CONNECT_ERROR.
     *
     * @throws RdmaException EINVAL unless the route is resolved, or if the private data is too long, a READ depth is
     *     above the device's limit, or there is neither a queue pair nor the number of one
     */
    void connect(ConnParam param);

    /**
     * rdma_accept: moves the id's queue pair to RTS and answers the request. ESTABLISHED follows when the peer
     * confirms.
     *
     * @throws RdmaException EINVAL if the id is not an unanswered request, if the peer has withdrawn it, or for
     *     parameters that {@link #connect} would refuse
     */
    void accept(ConnParam param);

    /**
     * rdma_reject: refuses a request or a reply. On a connection the peer gets REJECTED with reason 28.
     *
     * @throws RdmaException EINVAL if there is nothing to refuse, or if the private data is too long
     */
    void reject(byte[] privateData);

    /**
     * rdma_establish: answers CONNECT_RESPONSE with an RTU.
     *
     * @throws RdmaException EINVAL if the id has a queue pair of its own, or owes no RTU
     */
    void establish();

    /**
     * rdma_notify with COMM_EST: data has come, so the connection stands even if the RTU was lost.
     *
     * @throws RdmaException EISCONN if it is established already; EINVAL if it is not waiting for an RTU
     */
    void notifyEstablished();

    /**
     * rdma_disconnect: moves the queue pair to ERR, then starts a disconnect or answers the peer's.
     *
     * @throws RdmaException EINVAL if the id has never had a connection
     */
    void disconnect();

    /**
     * rdma_join_multicast, for an IPv4 group such as 239.1.2.3. Resolve that address first. The id's queue pair is
     * attached when MULTICAST_JOIN is read.
     *
     * @throws RdmaException EINVAL if the id is not in the UDP port space or not resolved, or if that is no group;
     *     EADDRINUSE if the id has joined it already; EAGAIN if the port knows no subnet manager yet
     */
    void joinMulticast(String group);

    /**
     * rdma_leave_multicast. It detaches the id's queue pair too.
     *
     * @throws RdmaException EADDRNOTAVAIL if the id has not joined the group; EINVAL if that is no group
     */
    void leaveMulticast(String group);

    /**
     * rdma_destroy_id. It tells the peer whatever the state calls for, without waiting, and discards the id's unread
     * events. The queue pair is left to its owner.
     *
     * @throws RdmaException EINVAL if it was destroyed already
     */
    void destroy();

    /**
     * Gives the id's later events to another handler. An id that a connect request has made starts with its listener's.
     */
    void setHandler(CmEventHandler handler);
}
