package io.rdmasim.api;

/** A process's stream sockets of one protocol. No call blocks: a {@link SocketHandler} is told when to try again. */
public interface Sockets {
    /** What carries the bytes. Each has ports of its own, but rsockets shares rdma_cm's. */
    enum Protocol {
        /** The Sockets Direct Protocol. It runs in the kernel, so it goes on while the process is paused. */
        SDP,
        /** librdmacm's rsockets, which run in the process. */
        RSOCKET
    }

    /**
     * Begins to connect to a machine's name, an adapter's name or an IP address. The handler then gets {@code
     * connected} or {@code failed}.
     *
     * @throws RdmaException EINVAL if there is no such port; EADDRNOTAVAIL if every ephemeral port is taken
     */
    StreamSocket connect(String host, int port, SocketOptions options, SocketHandler handler);

    /**
     * Listens on a port. {@code onPending} runs once for each connection that is ready to be accepted. Those beyond
     * {@code backlog} are refused.
     *
     * @throws RdmaException EADDRINUSE if the port is taken; EINVAL if it is not from 1 to 65,535
     */
    SocketListener listen(int port, int backlog, SocketOptions options, Runnable onPending);
}
