package io.rdmasim.sim.host.rdmacm;

/** rdma_cm's port spaces, with the one that only the kernel uses. */
enum ServiceSpace {
    TCP(0x0106),
    UDP(0x0111),
    /** SDP's Hello message holds the addresses, so its private data has no rdma_cm header. */
    SDP(0x0001);

    private final long number;

    ServiceSpace(long number) {
        this.number = number;
    }

    long serviceId(int port) {
        return number << 16 | port;
    }
}
