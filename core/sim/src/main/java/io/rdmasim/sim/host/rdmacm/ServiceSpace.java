package io.rdmasim.sim.host.rdmacm;

/** rdma_cm's port spaces, with the one that only the kernel uses. */
public enum ServiceSpace {
    TCP(0x0106),
    UDP(0x0111),
    /** Datagrams that share IPoIB's Q_Key and multicast groups. */
    IPOIB(0x0002),
    /** Either connections or datagrams, as the id's creator chooses. */
    IB(0x013f),
    /** SDP's Hello message holds the addresses, so its private data has no rdma_cm header. */
    SDP(0x0001);

    private static final int UDP_QKEY = 0x0123_4567;
    private static final int IPOIB_QKEY = 0x0b1b;

    private final long number;

    ServiceSpace(long number) {
        this.number = number;
    }

    public long serviceId(int port) {
        return number << 16 | port;
    }

    /** The value of {@code enum rdma_port_space}. */
    public long number() {
        return number;
    }

    int qkey() {
        return this == IPOIB ? IPOIB_QKEY : UDP_QKEY;
    }
}
