package io.rdmasim.api;

/** rdma_port_space. */
public enum PortSpace {
    /** Connections between RC queue pairs. */
    TCP,
    /** UD queue pairs: connecting only looks up the peer's queue pair. */
    UDP
}
